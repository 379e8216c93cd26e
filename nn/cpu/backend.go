// Package cpu is the back end of package nn that needs nothing but Go: generated
// AVX-512, AVX2 and NEON kernels, chosen at run time, and a portable one.
//
// Each element of a matrix product is one running sum, taken in order. So results do
// not depend on blocking, on threads or on the other rows of a batch, and the
// vector kernels agree bit for bit. Terms whose activation is zero may be skipped,
// which matters only if the weight is not finite.
package cpu

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/nn"
)

// Options configures a [Backend]. The zero value is the fastest.
type Options struct {
	// Kernel is one of [Kernels], or empty for the best.
	Kernel string
	// Threads is the most that one operation may use, or 0 for GOMAXPROCS.
	Threads int
}

// Backend implements [nn.Backend]. It needs no closing.
type Backend struct {
	kernel *kernel
	team   team
	// flipped holds the transposed gradient of a narrow layer.
	flipped scratch
	one     []float32
	adam    adamFactors
}

var (
	_ nn.Backend = (*Backend)(nil)
	_ nn.Cached  = (*Backend)(nil)
)

// Kernels names the kernels that this machine can run, best first.
func Kernels() []string {
	var names []string
	for _, k := range availableKernels() {
		names = append(names, k.name)
	}
	return names
}

// New returns a back end.
func New(options Options) (*Backend, error) {
	if options.Threads < 0 {
		return nil, fmt.Errorf("threads is %d, want 0 (all) or more", options.Threads)
	}
	names := Kernels()
	i := slices.Index(names, cmp.Or(options.Kernel, names[0]))
	if i < 0 {
		return nil, fmt.Errorf("kernel %q is not available: this machine runs %s", options.Kernel, strings.Join(names, ", "))
	}
	b := &Backend{kernel: availableKernels()[i], one: []float32{1}}
	b.team.hire(b.kernel, cmp.Or(options.Threads, runtime.GOMAXPROCS(0)))
	return b, nil
}

// Name returns "cpu".
func (b *Backend) Name() string { return "cpu" }

// Kernel names the kernel in use.
func (b *Backend) Kernel() string { return b.kernel.name }

// CacheSize implements [nn.Cached] with 384 KiB, a part of one core's second-level cache.
func (b *Backend) CacheSize() int { return 96 << 10 }
