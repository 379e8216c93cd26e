package torch_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

var (
	tiny   = nn.Shape{Inputs: 3, Hidden: []int{4}, Outputs: 2}
	thesis = nn.Shape{Inputs: 11, Hidden: []int{256, 128, 64}, Outputs: 6}
	wide   = nn.Shape{Inputs: 128, Hidden: []int{1024, 1024, 1024}, Outputs: 16}
)

func kernels(t testing.TB) nn.Backend {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	return backend
}

func regression(backend nn.Backend, shape nn.Shape, rows int, limit float64, loss nn.Loss) *nntest.Regression {
	network := nn.NewNetwork(backend, shape)
	network.Randomize(rand.New(rand.NewPCG(1, 2)))
	return nntest.NewRegression(network, rows, nn.Optimizer{LearningRate: 1e-3, MaxGradientNorm: limit}, loss)
}

func losses(backend nn.Backend, r *nntest.Regression, steps int) (values []float32) {
	for range steps {
		r.Update()
		values = append(values, nntest.Values(backend, r.Value)...)
	}
	return values
}

func TestLossesAgreeWithTheKernels(t *testing.T) {
	backend, reference := open(t, 1), kernels(t)
	for _, dueling := range []bool{false, true} {
		for _, loss := range []nn.Loss{nn.SquaredError, nn.Huber} {
			for _, limit := range []float64{0, 0.05} {
				shape := thesis
				shape.Dueling = dueling
				got := losses(backend, regression(backend, shape, 64, limit, loss), 20)
				want := losses(reference, regression(reference, shape, 64, limit, loss), 20)
				// Near scales its tolerance by 1 + |want|, and these losses are below 1.5.
				nntest.Near(t, fmt.Sprintf("dueling %v, loss %d, limit %v", dueling, loss, limit), got, want, 4e-5)
				if want[19] > 0.95*want[0] {
					t.Errorf("the loss went from %v to %v, so agreeing shows little", want[0], want[19])
				}
			}
		}
	}
}

func TestTrainingMovesBetweenBackEnds(t *testing.T) {
	backend, reference := open(t, 1), kernels(t)
	start := func(backend nn.Backend, from *nntest.Regression) *nntest.Regression {
		r := regression(backend, thesis, 32, 1, nn.Huber)
		if err := r.Trainer.Restore(from.Trainer.State()); err != nil {
			t.Fatal(err)
		}
		return r
	}
	first := regression(backend, thesis, 32, 1, nn.Huber)
	losses(backend, first, 5)
	other := open(t, 1)
	resumed, moved := start(other, first), start(reference, first)
	want := losses(backend, first, 5)
	nntest.Near(t, "resumed on libtorch", losses(other, resumed, 5), want, 0)
	nntest.Near(t, "moved to the kernels", losses(reference, moved, 5), want, 1e-5)
	nntest.Near(t, "moved back", losses(backend, start(backend, moved), 5), losses(backend, first, 5), 1e-5)
}

func BenchmarkUpdate(b *testing.B) {
	for _, c := range []struct {
		name  string
		shape nn.Shape
		rows  int
	}{{"tiny", tiny, 4}, {"thesis", thesis, 64}, {"wide", wide, 8192}} {
		b.Run(c.name, func(b *testing.B) {
			backend := open(b, 1)
			r, loss := regression(backend, c.shape, c.rows, 0, nn.SquaredError), make([]float32, 1)
			r.Update()
			b.ReportAllocs()
			for b.Loop() {
				r.Update()
				backend.Download(loss, r.Value)
			}
		})
	}
}
