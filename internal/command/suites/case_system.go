package suites

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
)

// Replaying says how to replay a case.
type Replaying struct {
	// Config, if set, names the system in place of the case.
	Config    string
	Overrides []setup.Override
	// Learned, if set, is a file from a run's learned/ to use in place of the case's, or NothingLearned.
	Learned string
	Runs    int
	// Show gets each step of the first run as text.
	Show io.Writer
}

// nothingLearned replays a case on an outside system as it starts.
const nothingLearned = "none"

func (r Replaying) canStart(c *cases.Case) bool {
	return r.Config != "" || len(r.Overrides) > 0 || len(c.System) > 0
}

func (r Replaying) job(entry suite.Entry) (*setup.Job, error) {
	if r.Config != "" {
		return setup.LoadFor(entry.SystemVersion, r.Config, r.Overrides...)
	}
	return setup.LoadCase(entry.Path, entry.Case, r.Overrides)
}

// lanesFor is how many copies of a job's system may play at once. Only its config knows that of an outside one.
func lanesFor(job *setup.Job) int {
	if job.IsOutside() {
		return job.System.Lanes
	}
	return runtime.GOMAXPROCS(0)
}

// runOf reads the config of the run in whose failures a case lies. A link may lead to that
// folder, or the folder may be a link out of the run.
func runOf(casePath string) (*setup.Job, error) {
	if target, err := filepath.EvalSymlinks(filepath.Dir(casePath)); err == nil {
		if job, err := runAround(target); err == nil {
			return job, nil
		}
	}
	return runAround(filepath.Dir(casePath))
}

func runAround(failures string) (*setup.Job, error) {
	dir := filepath.Join(failures, "..")
	config := filepath.Join(dir, folder.ConfigFile)
	if !setup.IsSite(config) {
		return setup.LoadRun(dir, nil)
	}
	site, err := setup.LoadSite(config)
	if err != nil {
		return nil, err
	}
	return site.Job(), nil
}

// open starts one lane of a case's system, which the caller must close.
func (r Replaying) open(ctx context.Context, entry suite.Entry) (*setup.Job, env.Game, error) {
	job, err := r.job(entry)
	if err != nil {
		return nil, nil, err
	}
	game, err := r.start(ctx, job, entry, 1)
	return job, game, err
}

// start is open for a job that the caller has read.
func (r Replaying) start(ctx context.Context, job *setup.Job, entry suite.Entry, lanes int) (env.Game, error) {
	system, err := job.StartSystem(ctx, lanes)
	if err != nil {
		return nil, err
	}
	game, err := r.game(job, system, entry.Path, entry.Case)
	if err != nil {
		_ = system.Close()
	}
	return game, err
}

// game gives the system what it is to know. No terms apply: a case has its actions as they
// were carried out.
func (r Replaying) game(job *setup.Job, system env.Game, path string, c *cases.Case) (env.Game, error) {
	job.NeedsNoFailures = c.Exact
	file := cmp.Or(r.Learned, c.Learned)
	switch {
	case file == nothingLearned && !job.IsOutside():
		return nil, input.Errorf("--learned %s is for outside systems; name a controller with --set", file)
	case file == "" || file == nothingLearned:
		return job.Judged(system)
	case r.Learned == "" && !filepath.IsAbs(file):
		file = filepath.Join(filepath.Dir(path), file)
	}
	learner, err := job.LearnerFor(system, file)
	if err == nil {
		system, err = setup.Knowing(learner, file)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; --learned names another file, or %s", err, nothingLearned)
	}
	return job.Judged(system)
}
