package policy

import (
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
)

// Distribution networks describe how likely each action is. See [Actor].
const Distribution Head = "distribution"

// Actor takes the likeliest action of a learned distribution.
//
// For a box its network gives the means, from −1 to 1 over each range, and then the
// logarithms of the spreads. For finite actions it gives a logit for each and then, if they
// have features, a weight for each feature and its square. These add to the logits, so
// that what is learned of one action carries over to similar ones.
type Actor struct {
	*Predictor
	// terms has a row of features and squares for each finite action.
	terms  []float32
	logits []float32
}

func distributionSize(actions *env.Actions) int {
	if len(actions.Features) > 0 {
		return len(actions.Names) + 2*len(actions.Features[0])
	}
	return len(actions.Names) + 2*len(actions.Box)
}

// ActorLayout describes the network of an [Actor].
func ActorLayout(hidden []int) Layout {
	return Layout{Head: Distribution, Hidden: hidden, Measured: true, Outputs: 1}
}

// NewActor returns an actor whose weights are all zero.
func NewActor(backend nn.Backend, spec *env.Spec, hidden []int) *Actor {
	return newActor(NewPredictor(backend, spec, ActorLayout(hidden)))
}

func newActor(predictor *Predictor) *Actor {
	actions := &predictor.spec.Actions
	a := &Actor{Predictor: predictor, logits: make([]float32, len(actions.Names))}
	if len(actions.Features) > 0 {
		for _, feature := range NewCandidates(actions).table {
			a.terms = append(a.terms, feature, feature*feature)
		}
	}
	return a
}

// Of returns the network's outputs for a state. They are valid until the next call.
func (a *Actor) Of(state *env.State) []float32 { return a.predict(state, nil) }

// Logits returns one logit for each finite action, valid until the next call.
func (a *Actor) Logits(outputs []float32) []float32 {
	weights := outputs[copy(a.logits, outputs):]
	for action := range a.logits {
		for i, term := range a.terms[action*len(weights):][:len(weights)] {
			a.logits[action] += weights[i] * term
		}
	}
	return a.logits
}

// CompleteGradient turns a gradient of the logits, at the start of a row, into one of all outputs.
func (a *Actor) CompleteGradient(gradient []float32) {
	weights := gradient[len(a.logits):]
	clear(weights)
	for action, slope := range gradient[:len(a.logits)] {
		for i, term := range a.terms[action*len(weights):][:len(weights)] {
			weights[i] += slope * term
		}
	}
}

// Act implements [Policy].
func (a *Actor) Act(state *env.State, random *rand.Rand, action *env.Action) {
	outputs, actions := a.Of(state), &a.spec.Actions
	if actions.Finite() {
		action.Index = best(a.Logits(outputs), state.Mask, random)
		return
	}
	Follow(outputs[:len(actions.Box)], actions, state, action)
}

func (a *Actor) contents() contents { return a.Predictor.contents(kindActor) }

func (c *contents) actor(spec *env.Spec, backend nn.Backend) (Policy, error) {
	predictor, err := c.predictor(spec, backend, 1)
	if err != nil {
		return nil, err
	}
	return newActor(predictor), nil
}
