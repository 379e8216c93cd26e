package distance

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/nn"
)

// futures gives each state a distribution over symbols for each of the next steps, and one
// for all later steps together. The distance is their discounted total variation: a metric,
// and the exact distance if the system has no chance in it and the predictions are right.
type futures struct {
	*Learned
	// weights has each step's share of the distance.
	weights  []float32
	evaluate func(dst, states []float32)
}

func newFutures(l *Learned) *futures {
	const mostSteps, tail = 32, 0.07
	f, remaining := &futures{Learned: l}, 1.0
	for ; remaining > tail && len(f.weights) < mostSteps; remaining *= l.Discount {
		f.weights = append(f.weights, float32(remaining*(1-l.Discount)))
	}
	f.weights = append(f.weights, float32(remaining))
	return f
}

func (f *futures) outputs() int { return len(f.weights) * f.size() }

func (f *futures) shape() nn.Shape {
	return nn.Shape{Inputs: f.width, Hidden: []int{128, 128, 128}, Outputs: f.outputs()}
}

// newPredictor returns a function that turns a batch's logits into distributions.
func (f *futures) newPredictor() func(dst []float32, logits nn.Matrix) {
	backend, rows := f.stored.Network.Backend(), batch*len(f.weights)
	shares, all := nn.NewMatrix(backend, rows, f.size()), nn.NewMatrix(backend, rows, f.size())
	backend.Upload(all, slices.Repeat([]float32{1}, all.Size()))
	return func(dst []float32, logits nn.Matrix) {
		backend.MaskedSoftmax(shares, logits.Reshape(rows, f.size()), all)
		backend.Download(dst, shares)
	}
}

func (f *futures) profiles(encoded []float32) (profiles []Profile) {
	backend, outputs := f.stored.Network.Backend(), f.outputs()
	if f.evaluate == nil {
		pass, predict, x := f.stored.Network.NewPass(batch), f.newPredictor(), nn.NewMatrix(backend, batch, f.width)
		padded := make([]float32, x.Size())
		f.evaluate = func(dst, states []float32) {
			copy(padded, states)
			backend.Upload(x, padded)
			predict(dst, pass.Forward(x))
		}
	}
	for states := range slices.Chunk(encoded, batch*f.width) {
		shares := make([]float32, batch*outputs)
		f.evaluate(shares, states)
		for profile := range slices.Chunk(shares[:len(states)/f.width*outputs], outputs) {
			for i := range profile {
				profile[i] *= f.weights[i/f.size()] / 2
			}
			profiles = append(profiles, profile)
		}
	}
	return profiles
}

func (f *futures) Between(a, b Profile) float64 {
	total, b := 0.0, b[:len(a)]
	for i, share := range a {
		total += math.Abs(float64(share - b[i]))
	}
	return min(total, 1)
}

// newLesson lowers the cross-entropy to targets that put the recorded symbol first, and then
// what the target network foresees from the next state, a step later.
func (f *futures) newLesson(from *lesson) func() {
	backend, size, outputs, predict := f.stored.Network.Backend(), f.size(), f.outputs(), f.newPredictor()
	x, xNext, dy := nn.NewMatrix(backend, batch, f.width), nn.NewMatrix(backend, batch, f.width), nn.NewMatrix(backend, batch, outputs)
	states, nexts, steps := make([]float32, x.Size()), make([]float32, x.Size()), make([]transition, batch)
	gradient, foreseen, target := make([]float32, dy.Size()), make([]float32, dy.Size()), make([]float32, outputs)
	last, discount := outputs-size, float32(f.Discount)
	return func() {
		for row := range steps {
			steps[row] = f.draw(from, states[row*f.width:], nexts[row*f.width:])
		}
		backend.Upload(x, states)
		backend.Upload(xNext, nexts)
		predict(foreseen, from.target.Forward(xNext))
		predict(gradient, from.trainer.Forward(x))
		for row, step := range steps {
			clear(target)
			target[step.symbol] = 1
			if later := foreseen[row*outputs:][:outputs]; step.ending == goesOn {
				copy(target[size:], later)
				for i := last; i < outputs; i++ {
					target[i] = (1-discount)*target[i] + discount*later[i]
				}
			} else {
				for i := size + int(step.ending); i < outputs; i += size {
					target[i] = 1
				}
			}
			for ahead, weight := range f.weights {
				shares := gradient[row*outputs+ahead*size:][:size]
				for i, wanted := range target[ahead*size:][:size] {
					// Denormal numbers are slow.
					if shares[i] = (shares[i] - wanted) * weight; shares[i]*shares[i] < 1e-20 {
						shares[i] = 0
					}
				}
			}
		}
		backend.Upload(dy, gradient)
		from.trainer.Backward(dy)
	}
}
