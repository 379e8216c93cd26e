package agent

import (
	"cmp"

	"github.com/gauntlet/gauntlet/policy"
)

func inheritPredictor(p, earlier *policy.Predictor) error {
	err := cmp.Or(agree("tester.head", earlier.Head, p.Head), agree("tester.hidden", earlier.Hidden, p.Hidden), agree("tester.dueling", earlier.Dueling, p.Dueling))
	if err != nil {
		return err
	}
	weights, err := inheritedWeights(p.Network, earlier.Network, earlier.Normalizer)
	if err != nil {
		return err
	}
	p.Normalizer.Continue(earlier.Normalizer)
	return p.Network.SetParameters(weights)
}

// skipAhead leaves out the part of the schedule in which most actions are random.
func (e *explorer) skipAhead() { e.Skipped = e.Steps - e.Steps/10 }

// inheritedSpread makes a typical change as settled as if it had been seen many times.
func inheritedSpread(units []float32) []squares {
	const seen = 10_000
	spread := make([]squares, len(units))
	for i, unit := range units {
		// A unit of exactly 1 is what a value keeps until it changes.
		if unit != 1 {
			spread[i] = squares{Sum: seen * float64(unit) * float64(unit), Count: seen}
		}
	}
	return spread
}

func (d *DQN) inherit(earlier policy.Policy) error {
	values, ok := earlier.(policy.Values)
	if !ok {
		return errNoUse
	}
	err := inheritPredictor(d.predictor, values.Predictor)
	d.target.CopyFrom(d.predictor.Network)
	d.explorer.skipAhead()
	return err
}

// The goal stays the tester's own.
func (d *DFP) inherit(earlier policy.Policy) error {
	futures, ok := earlier.(*policy.Futures)
	if !ok {
		return errNoUse
	}
	err := cmp.Or(
		sameFailures(futures.Spec(), d.futures.Spec()),
		agree("tester.offsets", futures.Offsets, d.futures.Offsets), agree("tester.predict", futures.Measurements, d.futures.Measurements),
	)
	if err == nil {
		err = inheritPredictor(d.predictor, futures.Predictor)
	}
	if err != nil {
		return err
	}
	copy(d.futures.Units, futures.Units)
	d.spread = inheritedSpread(futures.Units)
	d.explorer.skipAhead()
	return nil
}

// A policy has no critic, and the advice of a new one would undo what the actor knows. So
// the actor waits for a few rollouts.
func (p *PPO) inherit(earlier policy.Policy) error {
	actor, ok := earlier.(*policy.Actor)
	if !ok {
		return errNoUse
	}
	const rollouts = 3
	p.CriticsLead = int64(rollouts * p.config.Epochs * ((p.config.Rollout + p.config.Batch - 1) / p.config.Batch))
	return inheritPredictor(p.actor.Predictor, actor.Predictor)
}
