package policy

import (
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
)

// Head says how a network tells actions apart.
type Head string

const (
	// PerAction networks have their own outputs for each finite action.
	PerAction Head = "per_action"
	// Features networks take an action's features, or its vector, as input.
	Features Head = "features"
)

// Layout describes a [Predictor].
type Layout struct {
	Head    Head  `json:"head"`
	Hidden  []int `json:"hidden"`
	Dueling bool  `json:"dueling,omitempty"`
	// Measured networks see the measurements after the observation.
	Measured bool `json:"measured,omitempty"`
	// Outputs is how many numbers are predicted for one action.
	Outputs int `json:"outputs"`
	// Samples is how many real-valued actions are drawn for one choice.
	Samples int `json:"samples,omitempty"`
}

// StateSize is the number of inputs that describe a state.
func (l Layout) StateSize(spec *env.Spec) int {
	if l.Measured {
		return len(spec.Observation) + len(spec.Measurements)
	}
	return len(spec.Observation)
}

// Shape is that of the layout's network for a game.
func (l Layout) Shape(spec *env.Spec) nn.Shape {
	shape := nn.Shape{Inputs: l.StateSize(spec), Hidden: l.Hidden, Outputs: l.Outputs, Dueling: l.Dueling}
	switch {
	case l.Head == Distribution:
		shape.Outputs = distributionSize(&spec.Actions)
	case l.Head == PerAction:
		shape.Outputs *= len(spec.Actions.Names)
	case spec.Actions.Finite():
		shape.Inputs += len(spec.Actions.Features[0])
	default:
		shape.Inputs += len(spec.Actions.Box)
	}
	return shape
}

// Predictor is a network that says something about each action open in a state.
type Predictor struct {
	Layout
	Network    *nn.Network
	Normalizer *Normalizer

	spec       *env.Spec
	candidates *Candidates
	limit      int
	pass       *nn.Pass
	state, own nn.Matrix
	inputs     []float32
	outputs    []float32
	preview    *preview
}

// NewPredictor returns a predictor whose weights are all zero.
func NewPredictor(backend nn.Backend, spec *env.Spec, layout Layout) *Predictor {
	size, shape, rows := layout.StateSize(spec), layout.Shape(spec), 1
	p := &Predictor{
		Layout: layout, Network: nn.NewNetwork(backend, shape), Normalizer: NewNormalizer(size),
		spec: spec, state: nn.NewMatrix(backend, 1, size), inputs: make([]float32, size),
		limit: layout.Samples,
	}
	if spec.Actions.Finite() {
		p.limit = len(spec.Actions.Names)
	}
	if layout.Head == Features {
		rows, p.candidates = p.limit, NewCandidates(&spec.Actions)
		p.own = nn.NewMatrix(backend, rows, p.candidates.Width)
	}
	p.pass, p.outputs = p.Network.NewPass(rows), make([]float32, rows*shape.Outputs)
	return p
}

// Spec implements [Policy].
func (p *Predictor) Spec() *env.Spec { return p.spec }

// Flatten writes the inputs that describe a state, not yet normalised.
func (p *Predictor) Flatten(dst []float32, state *env.State) {
	numeric.Convert(dst, state.Observation)
	if p.Measured {
		numeric.Convert(dst[len(state.Observation):], state.Measurements)
	}
}

// predict returns Outputs numbers for each action considered.
func (p *Predictor) predict(state *env.State, random *rand.Rand) []float32 {
	if outputs := p.previewed(state); outputs != nil {
		return outputs
	}
	backend := p.Network.Backend()
	p.Flatten(p.inputs, state)
	p.Normalizer.Apply(p.inputs, p.inputs)
	backend.Upload(p.state, p.inputs)
	if p.Head != Features {
		backend.Download(p.outputs, p.pass.Forward(p.state))
		return p.outputs
	}
	p.candidates.Draw(state.Mask, p.limit, random)
	own, outputs := p.own.Slice(0, p.candidates.Len()), p.outputs[:p.candidates.Len()*p.Outputs]
	backend.Upload(own, p.candidates.Features)
	backend.Download(outputs, p.pass.ForwardShared(p.state, own))
	return outputs
}

// choose writes the best legal action among those that predict last considered.
func (p *Predictor) choose(scores []float32, state *env.State, random *rand.Rand, action *env.Action) {
	if p.Head == PerAction {
		action.Index = best(scores, state.Mask, random)
		return
	}
	p.candidates.Choose(best(scores, nil, random), action)
}

// Values takes the action whose one prediction, its value, is highest.
type Values struct{ *Predictor }

// Act implements [Policy].
func (v Values) Act(state *env.State, random *rand.Rand, action *env.Action) {
	v.choose(v.predict(state, random), state, random, action)
}

// Of returns the value of every finite action, or of every legal one if the head is
// [Features]. The result is valid until the next call.
func (v Values) Of(state *env.State) []float32 { return v.predict(state, nil) }

func (v Values) contents() contents { return v.Predictor.contents(kindValues) }
