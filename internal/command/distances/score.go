package distances

import (
	"context"
	"math"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// maxPairs bounds a score's memory.
const maxPairs = 100_000

// Score compares a learned distance with the exact one.
type Score struct {
	Pairs int `json:"pairs"`
	// HeldOut names the fields whose values in these states training never saw together.
	HeldOut []string `json:"held_out"`
	// A correlation is nil if either distance was the same for all pairs.
	Spearman          *float64 `json:"spearman"`
	EuclideanSpearman *float64 `json:"euclidean_spearman"`
	MeanAbsoluteError float64  `json:"mean_absolute_error"`
	MeanExact         float64  `json:"mean_exact"`
}

// Rate draws pairs of states on the job's system, and rolls them out.
func Rate(ctx context.Context, job *setup.Job, learned *distance.Learned, pairs, draws int) (*Score, error) {
	if err := job.RefuseStarts("model distance"); err != nil {
		return nil, err
	}
	if pairs > maxPairs {
		return nil, input.Errorf("--pairs must be at most %d", maxPairs)
	}
	game, err := job.OpenGame(ctx)
	if err != nil {
		return nil, err
	}
	defer game.Close()
	spec := game.Spec()
	if err := fitDistance(learned, spec); err != nil {
		return nil, err
	}
	exact, err := distance.NewRollouts(game, learned.Discount, draws)
	if err != nil {
		return nil, input.Blame(err)
	}
	states, err := distance.Sample(ctx, game, 2*pairs, job.Seed, learned.HoldOut)
	if err != nil {
		return nil, blameStates(err)
	}
	var truths, estimates, euclidean []float64
	score := &Score{Pairs: pairs, HeldOut: []string{}}
	const together = 256
	for ; len(states) > 0 && ctx.Err() == nil; states = states[min(together, len(states)):] {
		some := states[:min(together, len(states))]
		if truths, err = appendPairs(truths, exact, some); err != nil {
			return nil, err
		}
		if estimates, err = appendPairs(estimates, learned, some); err != nil {
			return nil, err
		}
		for i := 0; i < len(some); i += 2 {
			euclidean = append(euclidean, learned.Euclidean(&some[i], &some[i+1]))
		}
	}
	for i, truth := range truths {
		score.MeanExact += truth / float64(pairs)
		score.MeanAbsoluteError += math.Abs(truth-estimates[i]) / float64(pairs)
	}
	for _, field := range learned.HoldOut.Fields {
		score.HeldOut = append(score.HeldOut, spec.Observation[field].Name)
	}
	score.Spearman, score.EuclideanSpearman = spearman(truths, estimates), spearman(truths, euclidean)
	return score, context.Cause(ctx)
}

func fitDistance(learned *distance.Learned, spec *env.Spec) error {
	if err := distance.Fits(learned.Spec, spec); err != nil {
		return input.Errorf("the distance was learned on another system: %w", err)
	}
	return nil
}

// appendPairs measures from the first state to the second, the third to the fourth, and so on.
func appendPairs(distances []float64, measure distance.Measure, states []distance.State) ([]float64, error) {
	profiles, err := measure.Profiles(states)
	for i := 0; i < len(profiles); i += 2 {
		distances = append(distances, measure.Between(profiles[i], profiles[i+1]))
	}
	return distances, blameStates(err)
}

func spearman(a, b []float64) *float64 {
	if correlation, defined := stats.Spearman(a, b); defined {
		return &correlation
	}
	return nil
}
