// Package torch is the back end of package nn that computes with PyTorch's libtorch, on
// the CPU or a CUDA GPU. It loads version 2.10 or newer at run time and calls its stable
// C interface, so it needs no compiler. The build tag nolibtorch leaves the loader out,
// which makes a Linux binary static again.
//
// libtorch keeps its thread pool, its current GPU and its cuBLAS workspace for each
// thread that calls it, and goroutines wander between threads. So a back end owns one
// thread. Operations check their shapes and join a queue, which that thread runs when it
// is full, when a result is needed and, for a GPU, after each Adam step. A GPU is waited for
// only by Download, and by an Upload that finds the staging area full.
//
// Products are full float32: TF32 is turned off. Their last bits depend on the device,
// the version of libtorch and the number of threads.
package torch

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"github.com/gauntlet/gauntlet/nn"
)

// Backend implements [nn.Backend]. Its buffers serve no other back end.
type Backend struct {
	kernel string
	device *device
	queue  []job
	// staged is how many floats of the staging area hold uploads that may be unread.
	staged int
	stop   func()
	closed bool
}

var _ nn.Backend = (*Backend)(nil)

// Failure is what a [Backend] panics with when libtorch refuses a call, as it does when
// the device is out of memory.
type Failure struct{ Device, Call string }

func (f *Failure) Error() string {
	return fmt.Sprintf("libtorch failed on %s in %s", f.Device, f.Call)
}

// queueLength holds a whole update of a deep network.
const queueLength = 64

// Open returns a back end on the device "cpu", "cuda" or "cuda:N". One operation on the
// CPU uses at most so many threads, or GOMAXPROCS for 0.
//
// It takes libtorch from the folder that GAUNTLET_LIBTORCH names or, without that, from
// the active virtual environment, the active conda environment or the Python on PATH.
func Open(deviceName string, threads int) (*Backend, error) {
	if threads < 0 {
		return nil, fmt.Errorf("threads is %d, want 0 (all) or more", threads)
	}
	where, err := parsePlace(deviceName)
	if err != nil {
		return nil, err
	}
	lib, err := loadLibrary(where)
	if err != nil {
		return nil, err
	}
	d := newDevice(lib, where)
	b := &Backend{kernel: where.String(), device: d, queue: make([]job, 0, queueLength), stop: sync.OnceFunc(d.stop)}
	runtime.AddCleanup(b, func(stop func()) { stop() }, b.stop)
	threads = cmp.Or(threads, runtime.GOMAXPROCS(0))
	if d.perform([]job{{run: func(d *device, _ *job) { d.prepare(threads) }}}) != nil {
		b.Close()
		return nil, fmt.Errorf("device %s did not start with the libtorch in %s: check that this build of PyTorch suits the device and its driver",
			where, lib.installation)
	}
	return b, nil
}

// Name returns "libtorch".
func (b *Backend) Name() string { return "libtorch" }

// Kernel names the device: "cpu" or "cuda:N".
func (b *Backend) Kernel() string { return b.kernel }

// Close frees every buffer and ends the back end's thread. The garbage collector does the
// same for what is no longer reachable, but it does not see a device fill up.
func (b *Backend) Close() {
	b.closed = true
	b.stop()
}

// job is one operation, waiting for the back end's thread.
type job struct {
	run        func(*device, *job)
	operands   [5]nn.Matrix
	activation nn.Activation
	loss       nn.Loss
	adam       nn.AdamStep
	// staged is the offset of a transfer in the staging area.
	staged int
}

// enqueue returns the new job, for the caller to fill in its options.
func (b *Backend) enqueue(run func(*device, *job), operands ...nn.Matrix) *job {
	if len(b.queue) == cap(b.queue) {
		b.flush()
	}
	next := job{run: run}
	for i, m := range operands {
		b.checkBounds(m)
		next.operands[i] = m
	}
	b.queue = append(b.queue, next)
	return &b.queue[len(b.queue)-1]
}

// flush returns once the CPU has run the queue, or the GPU has been handed it.
func (b *Backend) flush() {
	b.mustBeOpen()
	problem := b.device.perform(b.queue)
	clear(b.queue)
	b.queue = b.queue[:0]
	if problem != nil {
		panic(problem)
	}
}

func (b *Backend) mustBeOpen() {
	if b.closed {
		panic("torch: the back end is closed")
	}
}

func mustBe(m nn.Matrix, rows, cols int) {
	if m.Rows != rows || m.Cols != cols {
		panic(fmt.Sprintf("torch: got a %dx%d matrix, want %dx%d", m.Rows, m.Cols, rows, cols))
	}
}

func mustMatch(first nn.Matrix, others ...nn.Matrix) {
	for _, m := range others {
		mustBe(m, first.Rows, first.Cols)
	}
}
