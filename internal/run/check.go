package run

import (
	"cmp"
	"context"
	"errors"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/conformance"
	"github.com/gauntlet/gauntlet/internal/catalog"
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
func Check(ctx context.Context, job *Job, steps int) (*Checked, error) {
	if err := job.checkComparison(ctx); err != nil {
		return nil, err
	}
	var spec *env.Spec
	var first env.Game
	report, err := conformance.Check(func() (env.Game, error) {
		game, err := job.open(ctx)
		if err != nil || spec != nil {
			return game, err
		}
		first, spec = game, game.Spec()
		if err = job.checkTester(game); err != nil {
			_ = game.Close()
		}
		return game, err
	}, conformance.Options{Steps: steps, Tolerance: job.Tolerance})
	if errors.As(err, new(env.Breach)) {
		// This is the verdict that a check is for.
		return nil, InputError{err}
	} else if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	report.Warnings = append(report.Warnings, doubts(first)...)
	return &Checked{OK: len(report.Problems) == 0, System: spec.Name, SystemVersion: spec.Version, Tester: job.Tester.Kind, Report: report}, nil
}

func (j *Job) checkTester(system env.Game) error {
	game, err := j.onTerms(system)
	if err != nil {
		return err
	}
	objective, err := j.Objective.Objective(game.Spec())
	if err != nil {
		return j.blame("objective", err)
	}
	backend, err := j.backend()
	if err != nil {
		return err
	}
	defer release(backend)
	tester, err := j.newTester(game.Spec(), objective, j.Seed, backend)
	if err != nil {
		return err
	}
	if err := j.checkStarts(game); err != nil {
		return err
	}
	headStart, err := j.readHeadStart(backend)
	if err == nil {
		err = j.warm(headStart, tester, game.Spec(), objective)
	}
	if err == nil {
		_, err = j.checkPhases(system, game.Spec(), objective, tester, backend)
	}
	return err
}

// Solve returns the best that any tester could do in the job's run.
func Solve(ctx context.Context, job *Job) (catalog.Optimum, error) {
	solver, ok := job.System.Options.(catalog.Solver)
	if !ok || len(job.System.Signature)+len(job.Requirements)+len(job.LearnedOracles) > 0 || job.Objective.Budget != nil || len(job.Phases) > 0 || job.Randomize.Active() || !job.Start.IsDefault() {
		return catalog.Optimum{}, Inputf("the optimum is known only for the vacuum, with its own signatures, no requirements or learned oracles, no objective.budget, no randomize, no start section and no phases")
	}
	optimum, err := solver.Solve(ctx, job.Seed, int(job.Steps))
	return optimum, job.blame("system", err)
}
