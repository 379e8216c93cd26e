package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/conformance"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

// Checked is what checking a config showed.
type Checked struct {
	OK            bool   `json:"ok"`
	System        string `json:"system"`
	SystemVersion string `json:"system_version"`
	Tester        string `json:"tester"`
	*conformance.Report
}

// Check builds all that a job's run would, and tests the system on steps of random play.
func Check(ctx context.Context, job *setup.Job, steps int) (*Checked, error) {
	job.NeedsNoFailures = true
	var spec *env.Spec
	var first env.Game
	report, err := conformance.Check(func() (env.Game, error) {
		game, err := job.OpenGame(ctx)
		if err != nil || spec != nil {
			return game, err
		}
		first, spec = game, game.Spec()
		if err = checkTester(job, game); err != nil {
			_ = game.Close()
		}
		return game, err
	}, conformance.Options{Steps: steps, Tolerance: job.Tolerance})
	if errors.As(err, new(env.Breach)) {
		// This is the verdict that a check is for.
		return nil, input.Blame(err)
	} else if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	report.Warnings = append(report.Warnings, slices.Concat(job.Warnings(first), setup.Doubts(first))...)
	return &Checked{OK: len(report.Problems) == 0, System: spec.Name, SystemVersion: spec.Version, Tester: job.Tester.Kind, Report: report}, nil
}

func checkTester(j *setup.Job, system env.Game) error {
	game, err := j.OnTerms(system)
	if err != nil || game.Spec().Aimless() {
		return err
	}
	objective, err := j.ObjectiveFor(game.Spec())
	if err != nil {
		return err
	}
	backend, err := j.NewBackend()
	if err != nil {
		return err
	}
	defer setup.ReleaseBackend(backend)
	tester, err := j.NewTester(game.Spec(), objective, j.Seed, backend)
	if err != nil {
		return err
	}
	if err := j.CheckStarts(game); err != nil {
		return err
	}
	headStart, err := j.ReadHeadStart(backend)
	if err == nil {
		err = j.WarmUp(headStart, tester, game.Spec(), objective)
	}
	if err == nil {
		_, err = j.CheckPhases(system, game.Spec(), objective, tester, backend)
	}
	return err
}

// TryOut builds all that the job's run would, and touches no file.
func TryOut(ctx context.Context, j *setup.Job) (system, version string, err error) {
	t, err := newTraining(ctx, j, "", unwatched{})
	if err != nil {
		return "", "", err
	}
	defer t.Close()
	if err := t.warmUp(); err != nil {
		return "", "", err
	}
	return t.Game.Spec().Name, t.Game.Spec().Version, nil
}

// unwatched is for a session that plays nothing.
type unwatched struct{}

func (unwatched) Progress(train.Tally, float64) {}
func (unwatched) Warn(string)                   {}
