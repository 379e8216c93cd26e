package nn_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

var clipped = nn.Optimizer{LearningRate: 0.01, MaxGradientNorm: 0.1}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	// Small enough that no ReLU switches in this batch, large enough for float32.
	const nudge = 5e-4
	backend := newBackend(t, "")
	for _, shape := range shapes {
		for _, loss := range []nn.Loss{nn.SquaredError, nn.Huber} {
			network := randomNetwork(backend, shape)
			r := nntest.NewRegression(network, 4, clipped, loss)
			r.Differentiate()
			got, parameters := r.Trainer.Gradient(), network.Parameters()
			want := make([]float32, len(parameters))
			for i, original := range parameters {
				for _, side := range []float32{1, -1} {
					parameters[i] = original + side*nudge
					setParameters(t, network, parameters)
					r.Differentiate()
					want[i] += side * nntest.Values(backend, r.Value)[0] / (2 * nudge)
				}
				parameters[i] = original
			}
			nntest.Near(t, "gradient", got, want, 5e-4)
		}
	}
}

func TestShortBatchIgnoresEarlierRows(t *testing.T) {
	backend, random, shape := newBackend(t, ""), seeded(), shapes[2]
	network := randomNetwork(backend, shape)
	x, dy := nntest.RandomMatrix(backend, random, 9, shape.Inputs), nntest.RandomMatrix(backend, random, 9, shape.Outputs)
	gradient := func(trainer *nn.Trainer, rows int) []float32 {
		trainer.Forward(x.Slice(0, rows))
		trainer.Backward(dy.Slice(0, rows))
		return trainer.Gradient()
	}
	used := nn.NewTrainer(network, 9, clipped)
	gradient(used, 9)
	nntest.Near(t, "gradient", gradient(used, 4), gradient(nn.NewTrainer(network, 4, clipped), 4), 0)
}

func TestRestoreContinuesExactly(t *testing.T) {
	original := nntest.NewRegression(randomNetwork(newBackend(t, ""), shapes[2]), 8, clipped, nn.Huber)
	resumed := nntest.NewRegression(nn.NewNetwork(newBackend(t, ""), shapes[2]), 8, clipped, nn.Huber)
	for range 7 {
		original.Update()
	}
	if err := resumed.Trainer.Restore(original.Trainer.State()); err != nil {
		t.Fatal(err)
	}
	// Long enough for the means of dead units to be flushed to zero.
	for range 1000 {
		original.Update()
		resumed.Update()
	}
	if diff := cmp.Diff(original.Trainer.State(), resumed.Trainer.State()); diff != "" {
		t.Error(diff)
	}
}

func TestRestoreRejectsBadStateWhole(t *testing.T) {
	trainer := nn.NewTrainer(randomNetwork(newBackend(t, ""), shapes[0]), 1, clipped)
	before := trainer.State()
	full := randomNetwork(newBackend(t, ""), shapes[0]).Parameters()
	full[0]++
	for name, state := range map[string]nn.TrainerState{
		"parameters": {Parameters: full[1:], Mean: full, Variance: full, Updates: 1},
		"mean":       {Parameters: full, Variance: full, Updates: 1},
		"variance":   {Parameters: full, Mean: full, Updates: 1},
		"updates":    {Parameters: full, Mean: full, Variance: full, Updates: -1},
	} {
		if err := trainer.Restore(state); err == nil {
			t.Errorf("bad %s: no error", name)
		}
		if diff := cmp.Diff(before, trainer.State()); diff != "" {
			t.Errorf("bad %s changed the trainer: %s", name, diff)
		}
	}
}

func TestAnAverageTrailsItsLeader(t *testing.T) {
	backend, _ := cpu.New(cpu.Options{})
	shape := nn.Shape{Inputs: 1, Outputs: 1}
	follower, leader := nn.NewNetwork(backend, shape), nn.NewNetwork(backend, shape)
	average := nn.NewAverage(follower, leader, 0.25)
	_ = leader.SetParameters([]float32{16, -32})
	average.Update()
	average.Update()
	if got := follower.Parameters(); got[0] != 7 || got[1] != -14 {
		t.Errorf("got %v", got)
	}
}
