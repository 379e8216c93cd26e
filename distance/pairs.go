package distance

import (
	"slices"

	"github.com/gauntlet/gauntlet/nn"
)

// pairs is the thesis's network, from two states to their distance. A side of its input is an
// encoded state, or else a 1 for the way that its episode ended.
type pairs struct {
	*Learned
	pass         *nn.Pass
	x            nn.Matrix
	sides, value []float32
}

func (p *pairs) side() int { return p.width + p.size() - p.finished() }

func (p *pairs) shape() nn.Shape {
	return nn.Shape{Inputs: 2 * p.side(), Hidden: []int{64, 32}, Outputs: 1}
}

func (p *pairs) profiles(encoded []float32) (profiles []Profile) {
	if network := p.stored.Network; p.pass == nil {
		p.pass, p.x = network.NewPass(2), nn.NewMatrix(network.Backend(), 2, 2*p.side())
		p.sides, p.value = make([]float32, p.x.Size()), make([]float32, 2)
	}
	for state := range slices.Chunk(encoded, p.width) {
		profiles = append(profiles, state)
	}
	return profiles
}

// Between takes the mean of both orders, which the network alone would not agree on.
func (p *pairs) Between(a, b Profile) float64 {
	order := slices.Compare(a, b)
	if order == 0 {
		return 0
	} else if order > 0 {
		a, b = b, a
	}
	for i, state := range [...]Profile{a, b, b, a} {
		copy(p.sides[i*p.side():], state)
	}
	backend := p.stored.Network.Backend()
	backend.Upload(p.x, p.sides)
	backend.Download(p.value, p.pass.Forward(p.x))
	return float64(min(1, max(0, (p.value[0]+p.value[1])/2)))
}

// drawSide is Learned.draw, but a step that ended its episode stands half the time for the
// ending itself, which leads to itself.
func (p *pairs) drawSide(from *lesson, state, next []float32) transition {
	clear(state)
	clear(next)
	step := p.draw(from, state, next)
	if step.ending != goesOn {
		clear(next)
		next[p.width+int(step.ending)-p.finished()] = 1
		if from.random.IntN(2) == 0 {
			copy(state, next)
			step.symbol = step.ending
		}
	}
	return step
}

func (p *pairs) newLesson(from *lesson) func() {
	backend, side, discount := p.stored.Network.Backend(), p.side(), float32(p.Discount)
	x, xNext, dy := nn.NewMatrix(backend, batch, 2*side), nn.NewMatrix(backend, batch, 2*side), nn.NewMatrix(backend, batch, 1)
	states, nexts, steps := make([]float32, x.Size()), make([]float32, x.Size()), make([]transition, 2*batch)
	gradient, later := make([]float32, batch), make([]float32, batch)
	return func() {
		for i := range steps {
			steps[i] = p.drawSide(from, states[i*side:][:side], nexts[i*side:][:side])
		}
		backend.Upload(x, states)
		backend.Upload(xNext, nexts)
		backend.Download(later, from.target.Forward(xNext))
		backend.Download(gradient, from.trainer.Forward(x))
		for row := range gradient {
			a, b, rest := steps[2*row], steps[2*row+1], min(1, max(0, later[row]))
			if a.ending != goesOn && b.ending != goesOn {
				rest = differ(a.ending, b.ending)
			}
			gradient[row] -= (1-discount)*differ(a.symbol, b.symbol) + discount*rest
		}
		backend.Upload(dy, gradient)
		from.trainer.Backward(dy)
	}
}

func differ(a, b int32) float32 {
	if a == b {
		return 0
	}
	return 1
}
