// Package policy holds what training leaves behind: a rule that picks an action for
// any state of a game, and the file that it is kept in.
package policy

import (
	"math"
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
)

// Policy is a way to play. It serves one goroutine at a time.
type Policy interface {
	// Spec describes the game that the policy was made for.
	Spec() *env.Spec
	// Act writes a legal action. The generator breaks ties and draws real-valued
	// candidates; if it is nil, which needs finite actions, the first best action wins.
	Act(state *env.State, random *rand.Rand, action *env.Action)

	contents() contents
}

// Random picks uniformly among the legal actions.
type Random struct{ spec *env.Spec }

// NewRandom returns the uniform policy of a game.
func NewRandom(spec *env.Spec) *Random { return &Random{spec: spec} }

// Spec implements [Policy].
func (r *Random) Spec() *env.Spec { return r.spec }

// Act implements [Policy]. It always needs the generator.
func (r *Random) Act(state *env.State, random *rand.Rand, action *env.Action) {
	r.spec.Actions.Sample(state.Mask, random, action)
}

func (r *Random) contents() contents { return contents{description: description{Kind: kindRandom}} }

// best returns the position of the highest score that mask allows. An empty mask
// allows all.
func best(scores []float32, mask []bool, random *rand.Rand) int {
	chosen, highest, ties := -1, float32(math.Inf(-1)), 0
	for i, score := range scores {
		switch {
		case len(mask) > 0 && !mask[i]:
		case score > highest || chosen < 0:
			chosen, highest, ties = i, score, 1
		case score == highest && random != nil:
			if ties++; random.IntN(ties) == 0 {
				chosen = i
			}
		}
	}
	return chosen
}
