package agent

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// Policies returns what each player has learned, by name: all that a [WarmStart] can use, of
// which [Auto.Policy] is one part.
func (a *Auto) Policies() map[string]policy.Policy {
	policies := map[string]policy.Policy{"fuzzer": a.fuzzer.Policy(), "dfp": a.futures.Policy()}
	if a.planning.ready() {
		policies["planner"] = a.planning.policy()
	}
	return policies
}

func (a *Auto) inherit(earlier policy.Policy) error {
	switch earlier := earlier.(type) {
	case *policy.Planner:
		return a.planning.model.inherit(earlier)
	case *policy.Futures:
		// This player has no settings by which to make it fit.
		if a.futures.inherit(earlier) != nil {
			return errNoUse
		}
		return nil
	}
	return a.fuzzer.inherit(earlier)
}

// inherit takes over a world, so that plans are made from the first step. Which failures are
// known does not carry over: all are new to this run.
func (m *modeller) inherit(earlier *policy.Planner) error {
	spec, objective := m.setup.Spec, m.setup.Objective
	margin := objective.Margin
	if slices.Contains(objective.Margins, earlier.Margin) {
		margin = earlier.Margin
	}
	err := cmp.Or(
		sameFailures(earlier.Spec(), spec), agree("tester.model.hidden", earlier.Hidden, m.config.Hidden),
		agree("objective.margin", marginName(spec, earlier.Margin), marginName(spec, margin)),
	)
	if err != nil {
		return err
	}
	if m.world != nil {
		return errors.New("the tester already has a model")
	}
	d := earlier.Dynamics
	d.Moves, d.Unannounced = slices.Clone(d.Moves), slices.Clone(d.Unannounced)
	d.Units, d.Low, d.High = slices.Clone(d.Units), slices.Clone(d.Low), slices.Clone(d.High)
	m.build(d)
	m.world.Normalizer.Continue(earlier.Normalizer)
	m.Changes, m.Stepwise, m.Closest = inheritedSpread(d.Units), stepwiseFields(&d), cmp.Or(2*d.Brink, env.MaxValue)
	weights, err := inheritedWeights(m.world.Network, earlier.Network, earlier.Normalizer)
	if err != nil {
		return err
	}
	learning := m.trainer.State()
	learning.Parameters = weights
	return cmp.Or(m.trainer.Restore(learning), m.world.Network.SetParameters(weights))
}

func marginName(spec *env.Spec, margin int) string {
	if margin < 0 {
		return NoMargin
	}
	return spec.Measurements[margin].Name
}

// stepwiseFields finds the fields that a world's moves hold for: those that some move changes,
// and those that nothing has changed.
func stepwiseFields(d *policy.Dynamics) (stepwise []bool) {
	for field, unit := range d.Units[:len(d.Units)-1] {
		stepwise = append(stepwise, unit == 1 || slices.ContainsFunc(d.Moves, func(move []float32) bool { return move[field] != 0 }))
	}
	return stepwise
}
