// Package agent holds the testers: ways to choose actions and to learn from what
// follows. An agent never steps a game; package train does that for it.
package agent

import (
	"cmp"
	"encoding/gob"
	"errors"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// Agent plays the lanes of a game. For each lane, Act and Observe alternate.
type Agent interface {
	// Act writes a legal action for the lane's state.
	Act(lane int, state *env.State, action *env.Action)
	// Observe learns from where the action led. If that is a lost state, it only
	// means that the lane's episode is over, and may come with no Act before it.
	Observe(step *Step) error

	// Policy is what has been learned so far, without exploration. It goes on
	// changing as the agent learns.
	Policy() policy.Policy
	Progress() Progress

	// Save writes all that the agent needs to go on exactly as it would have. Load
	// reads it into a new agent with the same config and setup.
	Save(encoder *gob.Encoder) error
	Load(decoder *gob.Decoder) error
}

// Previewer is an agent that acts faster for having seen all lanes' states at once.
type Previewer interface {
	// Preview comes before a round's calls of Act, and with nil after them.
	Preview(states []env.State)
}

// Step is one move in a lane. Its memory belongs to the loop.
type Step struct {
	Lane     int
	From, To *env.State
	Action   env.Action
	// New says of each of To's failures whether it has not been seen before.
	New []bool
}

// Setup is what every agent is given.
type Setup struct {
	Spec  *env.Spec
	Lanes int
	Seed  int64
	// Objective is by default that of [NewObjective].
	Objective *Objective
	// Starts, if set, is what the tester may vary a repeated start within.
	Starts *policy.Starts
	// Backend computes for agents that have networks.
	Backend nn.Backend
}

// Progress describes learning so far.
type Progress struct {
	// Epsilon is the present chance of exploring.
	Epsilon float64
	Updates int64
	// TotalLoss sums the losses of all updates.
	TotalLoss float64
}

// ErrDiverged means that learning has blown up and the agent is of no more use.
var ErrDiverged = errors.New("training diverged")

func (s Setup) objective() *Objective { return cmp.Or(s.Objective, NewObjective(s.Spec)) }

// horizonOf is the length of episode that defaults are fitted to. Looking further
// ahead than its cap costs more than it brings.
func horizonOf(spec *env.Spec) int {
	const longest = 200
	return min(cmp.Or(spec.Horizon, longest), longest)
}

// defaultDiscount looks about half an episode ahead.
func defaultDiscount(horizon int) float64 { return max(1-2/float64(horizon), 0.5) }
