package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// killMatrix runs so many cases against the mutants of their system, or of the config's if there is one.
// It takes them one at a time, and keeps only their actions.
func killMatrix(ctx context.Context, count int, take func(i int) (suite.Entry, error), replaying Replaying, order int) (*mutation.Matrix, error) {
	first, err := take(0)
	if err != nil {
		return nil, err
	}
	job, err := replaying.job(first)
	if err != nil {
		return nil, err
	}
	lanes := lanesFor(job)
	if first.Learned != "" {
		lanes = 1
	}
	// Bins only rename failures, so they change no kill.
	job.System.Signature = nil
	game, err := replaying.start(ctx, job, first, min(lanes, count))
	if err != nil {
		return nil, err
	}
	defer game.Close()
	sequences := make([]mutation.Sequence, count)
	for i := range sequences {
		entry, err := take(i)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		if entry.Learned != first.Learned || replaying.Config == "" && !reflect.DeepEqual(anchored(entry).System, anchored(first).System) {
			return nil, input.Errorf("%s and %s were recorded on different systems, and a score needs one; --config names it, unless they differ in what was learned", first.Path, entry.Path)
		}
		if sequences[i], err = mutation.SequenceOf(entry.Name(), entry.Case, game.Spec()); err != nil {
			return nil, input.Errorf("%s: %w", entry.Path, err)
		}
	}
	matrix, err := mutation.Build(ctx, game, sequences, order)
	return matrix, blameScoring(err)
}

func checkOrder(order int) error {
	if order > 2 {
		return input.Errorf("--order is %d; it must be 1 or 2", order)
	}
	return nil
}

// blameScoring marks the errors that a user's cases or choices cause.
func blameScoring(err error) error {
	switch {
	case errors.Is(err, mutation.ErrNoMutants):
		return input.Errorf("%w; see docs/mutants.md", err)
	case errors.Is(err, mutation.ErrTooLarge):
		return input.Errorf("%w; use fewer cases, or --order 1", err)
	case errors.Is(err, mutation.ErrIllegal), errors.Is(err, mutation.ErrEnded):
		return input.Errorf("%w, so the case does not fit this system", err)
	case errors.Is(err, env.ErrBadStart):
		return input.Blame(err)
	}
	return err
}

// Record plays sequences on the job's system, and makes each a case under its name.
func Record(ctx context.Context, job *setup.Job, game env.Game, sequences []mutation.Sequence) ([]suite.Entry, error) {
	record, err := recorder(ctx, job, game)
	entries := make([]suite.Entry, len(sequences))
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i], err = record(sequences[i])
	}
	return entries, err
}

// recorder does the work of [Record] for one sequence at a time.
func recorder(ctx context.Context, job *setup.Job, game env.Game) (func(mutation.Sequence) (suite.Entry, error), error) {
	system, err := job.CaseSection()
	scorer := mutation.NewPassingScorer(game, 0)
	return func(sequence mutation.Sequence) (suite.Entry, error) {
		if err := ctx.Err(); err != nil {
			return suite.Entry{}, err
		}
		c, err := scorer.Case(sequence)
		if err != nil {
			return suite.Entry{}, fmt.Errorf("%s: %w", sequence.Name, err)
		}
		c.SetSystem(system)
		return suite.Entry{Path: sequence.Name + ".json", Case: c}, nil
	}, err
}
