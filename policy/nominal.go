package policy

import (
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
)

// Nominal plays a system's everyday surroundings: see [env.Actions.SampleNominal].
type Nominal struct{ spec *env.Spec }

// NewNominal returns the everyday policy of a game.
func NewNominal(spec *env.Spec) *Nominal { return &Nominal{spec: spec} }

// Spec implements [Policy].
func (n *Nominal) Spec() *env.Spec { return n.spec }

// Act implements [Policy]. It always needs the generator.
func (n *Nominal) Act(state *env.State, random *rand.Rand, action *env.Action) {
	n.spec.Actions.SampleNominal(state, random, action)
}

func (n *Nominal) contents() contents { return contents{description: description{Kind: kindNominal}} }
