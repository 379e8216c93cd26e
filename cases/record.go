package cases

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Fitted is a named case with its actions as [Case.ActionsFor] gives them.
type Fitted struct {
	Name    string
	Case    *Case
	Actions []env.Action
}

// Opening is what the case's episode is reset with.
func (c *Case) Opening() env.Start { return env.Start{Seed: c.Seed, Values: c.Start} }

// MomentOf copies a state's numbers.
func MomentOf(state *env.State) Moment {
	return Moment{Observation: slices.Clone(state.Observation), Measurements: slices.Clone(state.Measurements)}
}

// Take adds an action, and its name if it has one.
func (c *Case) Take(spec *env.Spec, action env.Action) {
	if c.Actions = append(c.Actions, Action(action)); spec.Actions.Finite() {
		c.ActionNames[action.Index] = spec.Actions.Names[action.Index]
	}
}

// Note makes a failure the case's own.
func (c *Case) Note(spec *env.Spec, failure env.Failure) {
	kind := spec.Failures[failure.Kind]
	c.Failure, c.Risk, c.Signature = kind.Name, kind.Risk, failure.Signature
}
