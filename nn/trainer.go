package nn

import "fmt"

// PyTorch's defaults for Adam.
const (
	adamBeta1   = 0.9
	adamBeta2   = 0.999
	adamEpsilon = 1e-8
)

// Optimizer configures Adam. A MaxGradientNorm of zero means no clipping.
type Optimizer struct{ LearningRate, MaxGradientNorm float64 }

// Trainer changes a network by gradient descent: Forward, Backward, Step.
type Trainer struct {
	network   *Network
	pass      *Pass
	optimizer Optimizer
	input     Matrix
	// deltas holds the gradient of each layer's output before its activation.
	deltas                   []Matrix
	gradient, mean, variance store
	updates                  int
}

// NewTrainer returns a trainer of n for batches of up to maxRows rows.
func NewTrainer(n *Network, maxRows int, optimizer Optimizer) *Trainer {
	backend := n.Backend()
	t := &Trainer{
		network:   n,
		pass:      n.NewPass(maxRows),
		optimizer: optimizer,
		gradient:  newStore(backend, n.shape),
		mean:      newStore(backend, n.shape),
		variance:  newStore(backend, n.shape),
	}
	for _, layer := range n.shape.Layers() {
		t.deltas = append(t.deltas, NewMatrix(backend, maxRows, layer.Outputs))
	}
	return t
}

// Forward is [Pass.Forward]. The caller leaves x unchanged until Backward returns.
func (t *Trainer) Forward(x Matrix) Matrix {
	t.input = x
	return t.pass.Forward(x)
}

// Backward replaces the gradient of the parameters, given that of the latest output.
func (t *Trainer) Backward(outputGradient Matrix) {
	backend, rows := t.pass.backend, t.input.Rows
	last := len(t.deltas) - 1
	dy := outputGradient
	if t.pass.dueling {
		dy = t.deltas[last].Slice(0, rows)
		backend.DuelGradient(dy, outputGradient)
	}
	gradients := t.gradient.layers
	for i := last; i > 0; i-- {
		x, dx := t.pass.outputs[i-1], t.deltas[i-1].Slice(0, rows)
		backend.WeightGradient(gradients[i].weights, gradients[i].bias, x, dy)
		backend.InputGradient(dx, dy, t.pass.layers[i].weights, x, ReLU)
		dy = dx
	}
	backend.WeightGradient(gradients[0].weights, gradients[0].bias, t.input, dy)
}

// InputGradient sets dx to the gradient of the latest input, so that a network before this
// one can learn too. It follows Backward, and needs a hidden layer.
func (t *Trainer) InputGradient(dx Matrix) {
	t.pass.backend.InputGradient(dx, t.deltas[0].Slice(0, t.input.Rows), t.pass.layers[0].weights, t.input, Linear)
}

// Step applies the gradient with Adam.
func (t *Trainer) Step() {
	t.updates++
	t.pass.backend.Adam(t.network.parameters.all, t.gradient.all, t.mean.all, t.variance.all, AdamStep{
		LearningRate:    t.optimizer.LearningRate,
		Beta1:           adamBeta1,
		Beta2:           adamBeta2,
		Epsilon:         adamEpsilon,
		Count:           t.updates,
		MaxGradientNorm: t.optimizer.MaxGradientNorm,
	})
}

// SetLearningRate applies from the next Step on.
func (t *Trainer) SetLearningRate(rate float64) { t.optimizer.LearningRate = rate }

// Gradient returns a copy of the gradient before clipping, laid out like the parameters.
func (t *Trainer) Gradient() []float32 { return t.gradient.download() }

// TrainerState is all that a trainer needs to carry on bit for bit.
type TrainerState struct {
	Parameters, Mean, Variance []float32
	Updates                    int
}

// State returns a copy of the network's parameters and of Adam's memory.
func (t *Trainer) State() TrainerState {
	return TrainerState{t.network.Parameters(), t.mean.download(), t.variance.download(), t.updates}
}

// Restore is the inverse of [Trainer.State]. On an error it changes nothing.
func (t *Trainer) Restore(state TrainerState) error {
	if size := t.mean.size; len(state.Mean) != size || len(state.Variance) != size {
		return fmt.Errorf("got %d means and %d variances for a network of %d parameters",
			len(state.Mean), len(state.Variance), size)
	}
	if state.Updates < 0 {
		return fmt.Errorf("got a negative count of updates, %d", state.Updates)
	}
	if err := t.network.SetParameters(state.Parameters); err != nil {
		return err
	}
	t.mean.upload(state.Mean)
	t.variance.upload(state.Variance)
	t.updates = state.Updates
	return nil
}
