package selftest

import (
	"context"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/nn"
)

// Size is a network and the rows of its batch.
type Size struct {
	nn.Shape
	Batch int `json:"batch"`
}

// Timing is what one training step takes, in microseconds.
type Timing struct {
	Size
	// Work is the parameters times the batch.
	Work     int     `json:"work"`
	CPU      float64 `json:"cpu_us"`
	Libtorch float64 `json:"libtorch_us"`
	// Eager is PyTorch with its default Adam, and Fused with its fused one.
	Eager float64 `json:"eager_us,omitempty"`
	Fused float64 `json:"eager_fused_us,omitempty"`
}

// learningRate is small, so that a network stays as it is while it is timed.
const learningRate = 1e-5

// stopwatch takes the median of Samples, each of Least seconds or more, after one to warm up.
type stopwatch struct {
	Samples int     `json:"samples"`
	Least   float64 `json:"least"`
}

func (w stopwatch) microseconds(ctx context.Context, step func() float32) float64 {
	samples := make([]float64, 1+w.Samples)
	for i := 0; i < len(samples) && ctx.Err() == nil; i++ {
		for began, steps, seconds := time.Now(), 1.0, 0.0; seconds < w.Least; steps++ {
			step()
			seconds = time.Since(began).Seconds()
			samples[i] = 1e6 * seconds / steps
		}
	}
	slices.Sort(samples[1:])
	return samples[1+w.Samples/2]
}

func (w stopwatch) timeSizes(ctx context.Context, sizes []Size, kernels, libtorch nn.Backend) (timings []Timing, err error) {
	for _, size := range sizes {
		on := func(backend nn.Backend) float64 {
			return w.microseconds(ctx, newStep(backend, size, nn.Optimizer{LearningRate: learningRate}, nn.SquaredError))
		}
		timings = append(timings, Timing{Size: size, Work: size.Size() * size.Batch, CPU: on(kernels), Libtorch: on(libtorch)})
	}
	return timings, context.Cause(ctx)
}

// crossover sorts the sweep by work, and returns the least from which libtorch always wins, if any.
func crossover(sweep []Timing) (work *int) {
	slices.SortStableFunc(sweep, func(a, b Timing) int { return a.Work - b.Work })
	for _, timing := range slices.Backward(sweep) {
		if timing.CPU <= timing.Libtorch {
			break
		}
		work = &timing.Work
	}
	return work
}
