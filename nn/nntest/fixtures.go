package nntest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/nn"
)

// FromValues returns a matrix that holds values, in row order.
func FromValues(backend nn.Backend, rows, cols int, values []float32) nn.Matrix {
	m := nn.NewMatrix(backend, rows, cols)
	backend.Upload(m, values)
	return m
}

// Filled returns a matrix that holds one value throughout.
func Filled(backend nn.Backend, rows, cols int, value float32) nn.Matrix {
	return FromValues(backend, rows, cols, slices.Repeat([]float32{value}, rows*cols))
}

// RandomMatrix returns a matrix of standard normal values.
func RandomMatrix(backend nn.Backend, random *rand.Rand, rows, cols int) nn.Matrix {
	values := make([]float32, rows*cols)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return FromValues(backend, rows, cols, values)
}

// Values downloads a matrix.
func Values(backend nn.Backend, m nn.Matrix) []float32 {
	values := make([]float32, m.Size())
	backend.Download(values, m)
	return values
}

// Near fails the test unless each value is within tolerance·(1 + |want|) of the one
// wanted. NaN matches only NaN.
func Near[T float32 | float64](t Reporter, what string, got []float32, want []T, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		g, w := float64(got[i]), float64(want[i])
		if near := math.Abs(g-w) <= tolerance*(1+math.Abs(w)) || math.IsNaN(g) && math.IsNaN(w); !near {
			t.Fatalf("%s: value %d of %d is %v, want %v", what, i, len(got), got[i], want[i])
		}
	}
}

// Regression trains a network on one seeded random batch.
type Regression struct {
	Trainer                      *nn.Trainer
	Input, Target, Weight, Value nn.Matrix

	backend  nn.Backend
	gradient nn.Matrix
	loss     nn.Loss
}

// NewRegression returns the same batch for any network with the same inputs and outputs.
func NewRegression(network *nn.Network, rows int, optimizer nn.Optimizer, loss nn.Loss) *Regression {
	backend, shape, random := network.Backend(), network.Shape(), rand.New(rand.NewPCG(3, 4))
	weights := make([]float32, rows*shape.Outputs)
	for i := range weights {
		weights[i] = 2 * random.Float32()
	}
	return &Regression{
		Trainer:  nn.NewTrainer(network, rows, optimizer),
		Input:    RandomMatrix(backend, random, rows, shape.Inputs),
		Target:   RandomMatrix(backend, random, rows, shape.Outputs),
		Weight:   FromValues(backend, rows, shape.Outputs, weights),
		Value:    nn.NewMatrix(backend, 1, 1),
		backend:  backend,
		gradient: nn.NewMatrix(backend, rows, shape.Outputs),
		loss:     loss,
	}
}

// Differentiate sets Value to the loss and leaves its gradient in the trainer.
func (r *Regression) Differentiate() {
	r.backend.Loss(r.Value, r.gradient, r.Trainer.Forward(r.Input), r.Target, r.Weight, r.loss)
	r.Trainer.Backward(r.gradient)
}

// Update takes one step of training.
func (r *Regression) Update() {
	r.Differentiate()
	r.Trainer.Step()
}

// Panics reports whether call panics.
func Panics(call func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	call()
	return false
}
