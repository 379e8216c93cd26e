// Package selftest checks a back end on the machine at hand, and times it beside its rivals.
package selftest

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

// Options says what to test.
type Options struct {
	setup.Computing
	// Python is the interpreter that times eager PyTorch, or empty to leave that out.
	Python string
	// Quick goes through every part at sizes too small to give figures.
	Quick bool
	// Stage is told of each part as it begins.
	Stage func(name string)
}

// Result is what a self-test showed. There are timings only for libtorch, and only if it is OK.
type Result struct {
	OK      bool    `json:"ok"`
	Backend string  `json:"backend"`
	Kernel  string  `json:"kernel"`
	Threads int     `json:"threads"`
	Quick   bool    `json:"quick"`
	Checks  []Check `json:"checks"`

	CPUKernel string   `json:"cpu_kernel,omitempty"`
	PyTorch   *PyTorch `json:"pytorch,omitempty"`
	Steps     []Timing `json:"steps,omitempty"`
	Sweep     []Timing `json:"sweep,omitempty"`
	// LibtorchFrom is the least work in the sweep from which libtorch is always the faster.
	LibtorchFrom *int  `json:"libtorch_faster_from_work"`
	Wide         *Pace `json:"wide,omitempty"`
}

// scale holds the sizes and lengths of a self-test.
type scale struct {
	updates      int
	steps, sweep []Size
	stopwatch    stopwatch
	preset       []setup.Override
	presetTime   time.Duration
}

var thesis = Size{nn.Shape{Inputs: 11, Hidden: []int{256, 128, 64}, Outputs: 9}, 64}

func threeLayers(width, batch int) Size {
	return Size{nn.Shape{Inputs: 128, Hidden: []int{width, width, width}, Outputs: 16}, batch}
}

func newScale(quick bool) scale {
	if quick {
		return scale{
			updates: 2000, steps: []Size{thesis}, sweep: []Size{threeLayers(64, 64), threeLayers(256, 256)},
			stopwatch: stopwatch{Samples: 1, Least: 0.01},
			preset:    []setup.Override{set("tester.hidden", "[64, 64]"), set("tester.batch", "128")},
		}
	}
	s := scale{
		updates: 100_000, steps: []Size{thesis, threeLayers(1024, 8192)},
		stopwatch: stopwatch{Samples: 5, Least: 0.2}, presetTime: 4 * time.Second,
	}
	for _, width := range []int{64, 256, 1024} {
		for _, batch := range []int{64, 256, 1024, 4096} {
			s.sweep = append(s.sweep, threeLayers(width, batch))
		}
	}
	return s
}

// Run tests the back end. A check that fails is in the result; an error means no verdict.
func Run(ctx context.Context, o Options) (*Result, error) {
	if o.Threads == 0 {
		o.Threads = runtime.GOMAXPROCS(0)
	}
	backend, err := o.OpenBackend()
	if err != nil {
		return nil, err
	}
	rival := cpu.Options{Threads: o.Threads}
	if o.Backend != setup.Libtorch {
		rival.Kernel = "portable"
	}
	kernels, err := cpu.New(rival)
	if err != nil {
		return nil, err
	}
	s := newScale(o.Quick)
	r := &Result{Backend: backend.Name(), Kernel: backend.Kernel(), Threads: o.Threads, Quick: o.Quick}

	// Memory comes first, since what the other checks set free would hide a leak.
	o.Stage("memory")
	r.Checks = append(r.Checks, attempt("memory", func(c *Check) { c.memory(ctx, backend, s.updates) }))
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	o.Stage("conformance and agreement")
	r.Checks = append(r.Checks,
		attempt("conformance", func(c *Check) { c.conform(backend) }),
		attempt("agreement", func(c *Check) { c.agree(backend, kernels) }))
	r.OK = !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Verdict == Failed })
	if !r.OK || o.Backend != setup.Libtorch {
		return r, nil
	}
	return r, r.measure(ctx, o, s, kernels, backend)
}

func (r *Result) measure(ctx context.Context, o Options, s scale, kernels, libtorch nn.Backend) (err error) {
	r.CPUKernel = kernels.Kernel()
	o.Stage("training steps")
	if r.Steps, err = s.stopwatch.timeSizes(ctx, s.steps, kernels, libtorch); err != nil {
		return err
	}
	if o.Python != "" {
		o.Stage("eager PyTorch")
		if r.PyTorch, err = timeEager(ctx, o, s.stopwatch, r.Steps); err != nil {
			return err
		}
	}
	o.Stage("sweep of sizes")
	brief := stopwatch{Samples: min(s.stopwatch.Samples, 3), Least: s.stopwatch.Least / 4}
	if r.Sweep, err = brief.timeSizes(ctx, s.sweep, kernels, libtorch); err != nil {
		return err
	}
	r.LibtorchFrom = crossover(r.Sweep)
	o.Stage("the preset " + widePreset)
	r.Wide, err = paceBoth(ctx, o.Computing, s)
	return err
}
