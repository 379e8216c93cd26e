package selftest

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

// The verdicts of a check.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Check is one verdict on a back end. It implements [nntest.Runner].
type Check struct {
	Name     string   `json:"name"`
	Verdict  string   `json:"verdict"`
	Detail   string   `json:"detail"`
	Problems []string `json:"problems,omitempty"`

	part  string
	parts int
}

func attempt(name string, check func(*Check)) Check {
	c := Check{Name: name, Verdict: Passed}
	c.Run(name, check)
	return c
}

// Run makes one part of a check, and takes a panic for its failure.
func (c *Check) Run(name string, part func(*Check)) (passed bool) {
	defer func() {
		if cause := recover(); cause != nil {
			c.Errorf("%v", cause)
		}
	}()
	c.part, c.parts = name, c.parts+1
	before := len(c.Problems)
	part(c)
	return len(c.Problems) == before
}

// Helper does nothing.
func (c *Check) Helper() {}

// Errorf fails the check.
func (c *Check) Errorf(format string, args ...any) {
	c.Verdict, c.Problems = Failed, append(c.Problems, c.part+": "+fmt.Sprintf(format, args...))
}

// Fatalf fails the check and ends its present part.
func (c *Check) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func (c *Check) conform(backend nn.Backend) {
	c.parts = 0
	nntest.Conform(c, backend)
	c.Detail = fmt.Sprintf("%d groups of operations against a float64 reference", c.parts)
}

// newStep returns one step of training on a seeded batch. Reading its loss waits for the device.
func newStep(backend nn.Backend, size Size, optimizer nn.Optimizer, loss nn.Loss) (step func() float32) {
	network := nn.NewNetwork(backend, size.Shape)
	network.Randomize(rand.New(rand.NewPCG(1, 2)))
	regression, value := nntest.NewRegression(network, size.Batch, optimizer, loss), make([]float32, 1)
	return func() float32 {
		regression.Update()
		backend.Download(value, regression.Value)
		return value[0]
	}
}

var clipping = nn.Optimizer{LearningRate: 1e-3, MaxGradientNorm: 0.1}

func (c *Check) agree(backend, reference nn.Backend) {
	const steps, tolerance = 20, 1e-4
	dueling, widest := thesis, 0.0
	dueling.Dueling = true
	for loss, size := range []Size{nn.SquaredError: thesis, nn.Huber: dueling} {
		ours, theirs := newStep(backend, size, clipping, nn.Loss(loss)), newStep(reference, size, clipping, nn.Loss(loss))
		// A step gives the loss from before it.
		for range steps + 1 {
			widest = max(widest, math.Abs(float64(ours()-theirs())))
		}
	}
	c.Detail = fmt.Sprintf("over %d steps, losses are within %.1e of the %s kernel's", steps, widest, reference.Kernel())
	if near := widest <= tolerance; !near {
		c.Errorf("the limit is %.0e", tolerance)
	}
}

// memory watches the process alone: a tensor lost on a GPU leaves its description there too.
func (c *Check) memory(ctx context.Context, backend nn.Backend, updates int) {
	const limit = 4 << 20
	if runtime.GOOS != "linux" {
		c.Verdict, c.Detail = Skipped, "resident memory is read only on Linux"
		return
	}
	step := newStep(backend, Size{nn.Shape{Inputs: 4, Hidden: []int{16}, Outputs: 2, Dueling: true}, 8}, clipping, nn.Huber)
	residentAfter := func(updates int) int {
		for i := 0; i < updates && ctx.Err() == nil; i++ {
			step()
		}
		return c.resident()
	}
	before := residentAfter(updates / 20)
	growth := residentAfter(updates) - before
	c.Detail = fmt.Sprintf("resident memory changed by %+.2f MiB over %d updates", float64(growth)/(1<<20), updates)
	if growth > limit {
		c.Errorf("the limit is %d MiB", limit>>20)
	}
}

func (c *Check) resident() int {
	debug.FreeOSMemory()
	var size, pages int
	text, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(text), &size, &pages)
	}
	if err != nil {
		c.Fatalf("%v", err)
	}
	return pages * os.Getpagesize()
}
