package run

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// killMatrix runs cases against the mutants of their system, or of the config's if there is one.
func killMatrix(ctx context.Context, entries []suite.Entry, replaying Replaying, order int) (*mutation.Matrix, error) {
	first := entries[0]
	for _, entry := range entries {
		if entry.Learned != first.Learned || replaying.Config == "" && !reflect.DeepEqual(entry.System, first.System) {
			return nil, Inputf("%s and %s were recorded on different systems, and a score needs one; --config names it, unless they differ in what was learned", first.Path, entry.Path)
		}
	}
	job, err := replaying.job(first.Path, first.Case)
	if err != nil {
		return nil, err
	}
	lanes := runtime.GOMAXPROCS(0)
	if job.isOutside() {
		lanes = job.System.Lanes
	}
	if first.Learned != "" {
		lanes = 1
	}
	system, err := job.start(ctx, min(lanes, len(entries)))
	if err != nil {
		return nil, err
	}
	defer system.Close()
	// Bins only rename failures, so they change no kill.
	job.System.Signature = nil
	game, err := replaying.game(job, system, first.Path, first.Case)
	if err != nil {
		return nil, err
	}
	sequences := make([]mutation.Sequence, len(entries))
	for i, entry := range entries {
		if sequences[i], err = mutation.SequenceOf(entry.Name(), entry.Case, game.Spec()); err != nil {
			return nil, Inputf("%s: %w", entry.Path, err)
		}
	}
	matrix, err := mutation.Build(ctx, game, sequences, order)
	return matrix, blameScoring(err)
}

// blameScoring marks the errors that a user's cases or choices cause.
func blameScoring(err error) error {
	switch {
	case errors.Is(err, mutation.ErrNoMutants):
		return Inputf("%w; see docs/mutants.md", err)
	case errors.Is(err, mutation.ErrTooLarge):
		return Inputf("%w; use fewer cases, or --order 1", err)
	case errors.Is(err, mutation.ErrIllegal), errors.Is(err, mutation.ErrEnded):
		return Inputf("%w, so the case does not fit this system", err)
	case errors.Is(err, env.ErrBadStart):
		return InputError{err}
	}
	return err
}

// recordSequences plays sequences on the job's system, and makes each a case under its name.
func recordSequences(ctx context.Context, job *Job, scorer *mutation.Scorer, sequences []mutation.Sequence) (entries []suite.Entry, err error) {
	var system map[string]any
	if !job.isOutside() {
		if system, err = job.caseSection(); err != nil {
			return nil, err
		}
	}
	for _, sequence := range sequences {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c, err := scorer.Case(sequence)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", sequence.Name, err)
		}
		c.System = system
		entries = append(entries, suite.Entry{Path: sequence.Name + ".json", Case: c})
	}
	return entries, nil
}
