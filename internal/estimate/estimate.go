// Package estimate says how likely an episode is to fail under the stated nominal
// disturbances, which no tester's hit rate does.
//
// It draws episodes from a proposal under which failures are common, and weighs each failure
// by its nominal likelihood over the proposal's. The proposal is settled beforehand, on other
// episodes, so the estimate is unbiased however well or badly that went.
package estimate

import (
	"cmp"
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// mostActions bounds the memory of a round, which keeps counts by episode and action.
const mostActions = 10_000

// Options says how to estimate.
type Options struct {
	Config
	Seed int64
	// Starts, if set, are drawn in place of the system's own. No proposal changes how episodes start.
	Starts *policy.Starts
	// Lead, if set, is a policy that some of the proposal's episodes follow.
	Lead policy.Policy
	// Played, if set, is told of the steps so far, and of the share of the estimate's episodes played.
	Played func(steps int64, done float64)
	// Lost, if set, is told why an episode was lost.
	Lost func(cause string)
}

// Run plays the game, which must be the system itself: with no budget and no randomisation.
func Run(ctx context.Context, game env.Game, options Options) (*Result, error) {
	spec := game.Spec()
	nominal, err := newNominal(spec.Actions, &options.Config)
	if err := cmp.Or(setting.Check(options.Config), err); err != nil {
		return nil, err
	}
	if options.Method == MonteCarlo {
		options.Lead = nil
	}
	s := newSampler(game, nominal, options)
	result := &Result{
		FormatVersion: formatVersion, System: spec.Name, SystemVersion: spec.Version, Horizon: spec.Horizon, Seed: options.Seed,
		Nominal: nominal.words, Method: options.Method, Led: options.Lead != nil, Rounds: []Round{}, Notes: []string{},
	}
	if options.Starts != nil {
		result.Notes = append(result.Notes, "Episodes start as the config's start section says, uniformly within what it allows.")
	}
	p := s.grid.mixture()
	if options.Method == Importance {
		if s.grid.width > mostActions {
			return nil, setting.Errorf("method", "%s adapts to at most %d actions, and the system has %d; use %s", Importance, mostActions, s.grid.width, MonteCarlo)
		}
		if p, err = s.adapt(ctx, result); err != nil {
			return nil, err
		}
	}
	counts := newLedger(len(spec.Failures))
	// Batches keep the sums in the order of the episodes, and are long enough that few lanes idle.
	for batch := int64(max(256, 16*game.Lanes())); result.Estimation.Episodes < options.Episodes; {
		traces, err := s.play(ctx, p, env.Evaluation, int(min(batch, options.Episodes-result.Estimation.Episodes)), &result.Estimation)
		if err != nil {
			return nil, err
		}
		for i := range traces {
			counts.add(&traces[i])
		}
		s.report(result, float64(result.Estimation.Episodes)/float64(options.Episodes))
	}
	counts.conclude(result, spec)
	return result, nil
}

func (s *sampler) report(result *Result, done float64) {
	if s.Played != nil {
		s.Played(result.Adaptation.Steps+result.Estimation.Steps, done)
	}
}
