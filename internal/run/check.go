package run

import (
	"context"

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
	var spec *env.Spec
	report, err := conformance.Check(func() (env.Game, error) {
		game, err := job.open(ctx, 1)
		if err != nil || spec != nil {
			return game, err
		}
		spec = game.Spec()
		backend, err := job.backend()
		if err == nil {
			_, err = job.newTester(spec, backend)
		}
		if err != nil {
			_ = game.Close()
		}
		return game, err
	}, conformance.Options{Steps: steps, Tolerance: job.Tolerance})
	if err != nil {
		return nil, err
	}
	return &Checked{OK: len(report.Problems) == 0, System: spec.Name, SystemVersion: spec.Version, Tester: job.Tester.Kind, Report: report}, nil
}

// Solve returns the best that any tester could do in the job's run.
func Solve(ctx context.Context, job *Job) (catalog.Optimum, error) {
	solver, ok := job.System.Options.(catalog.Solver)
	if !ok || len(job.System.Signature) > 0 {
		return catalog.Optimum{}, Inputf("the optimum is known only for the vacuum, with its own signatures")
	}
	optimum, err := solver.Solve(ctx, job.Seed, int(job.Steps))
	return optimum, job.blame("system", err)
}
