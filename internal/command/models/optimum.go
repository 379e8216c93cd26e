// Package models answers questions about a system or a model file, and derives suites from the answers.
package models

import (
	"context"

	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// Solve returns the best that any tester could do in the job's run.
func Solve(ctx context.Context, job *setup.Job) (catalog.Optimum, error) {
	solver, ok := job.System.Options.(catalog.Solver)
	if !ok || len(job.System.Signature)+len(job.Requirements)+len(job.LearnedOracles) > 0 || job.Objective.Budget != nil || len(job.Phases) > 0 || job.Randomize.Active() || !job.Start.IsDefault() {
		return catalog.Optimum{}, input.Errorf("the optimum is known only for the vacuum, with its own signatures, no requirements or learned oracles, no objective.budget, no randomize, no start section and no phases")
	}
	optimum, err := solver.Solve(ctx, job.Seed, int(job.Steps))
	return optimum, job.Blame("system", err)
}
