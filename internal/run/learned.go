package run

import (
	"errors"
	"path/filepath"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
)

// learnedDir is where a run folder keeps what the system knew after each operation.
const learnedDir = "learned"

// checkPhases tries every phase's aim on a tester that is then of no more use, and returns
// the system's learning side if any phase needs it.
func (j *Job) checkPhases(system env.Game, spec *env.Spec, objective *agent.Objective, tester agent.Agent, backend nn.Backend) (learner catalog.Learner, err error) {
	for i := range j.stages {
		stage := &j.stages[i]
		if err := j.aim(stage, spec, objective, tester); err != nil {
			return nil, err
		}
		if stage.Operation > 0 && learner == nil {
			if learner, err = catalog.NewLearner(j.System.Choice, system, j.Seed, backend); err != nil {
				return nil, j.blame(stage.key, setting.Errorf("operation", "%v", err))
			}
		}
	}
	return learner, nil
}

// knowing returns the system as it was when a run kept the file at path.
func knowing(learner catalog.Learner, path string) (env.Game, error) {
	file, err := catalog.ReadRegular(path)
	if err != nil {
		return nil, InputError{err}
	}
	system, err := learner.Adopt(file)
	if errors.Is(err, catalog.ErrNotLearned) {
		return nil, Inputf("%s: %w", path, err)
	}
	return system, err
}

// relearn makes the session's game that against the system which knew the file at path.
// Cases will know the file by the given name.
func (s *session) relearn(learner catalog.Learner, path, name string) error {
	system, err := knowing(learner, path)
	if err != nil {
		return err
	}
	if _, key := learner.File(); s.cases != nil {
		s.cases.Relearned(key, name)
	}
	s.game, err = s.onTerms(system)
	return err
}

// learnerFor returns the learning side of a system that is to be given the file at path.
func (j *Job) learnerFor(system env.Game, path string) (catalog.Learner, error) {
	// Nothing is trained here, so a case from a GPU replays without one.
	backend, err := onCPU.OpenBackend()
	if err != nil {
		return nil, err
	}
	learner, err := catalog.NewLearner(j.System.Choice, system, j.Seed, backend)
	if err != nil {
		return nil, Inputf("%s: cannot be used: %v", path, err)
	}
	return learner, nil
}

// loadLatest reads the config of a run folder as of its latest test phase, apart from what
// overrides set. It also returns the file of what the system had learned by then, if any.
func loadLatest(dir string, overrides []Override) (job *Job, learned string, err error) {
	if job, err = loadRun(dir, overrides); err != nil || len(job.stages) == 0 {
		return job, "", err
	}
	summary, err := (&folder{dir: dir}).readSummary(job)
	if err != nil || len(summary.Phases) == 0 {
		return job, "", err
	}
	last := min(len(summary.Phases), len(job.stages)) - 1
	latest := job.stages[last]
	if overridden(overrides, "objective.seek") {
		latest.Objective.Seek = job.Objective.Seek
	}
	if dfp, ok := job.Tester.Options.(*agent.DFPConfig); ok && !overridden(overrides, "tester.goal") {
		dfp.Goal = latest.Goal
	}
	if job.Objective.Aim = latest.Objective; summary.Phases[last].Learned == "" || overridden(overrides, "system.controller") {
		return job, "", nil
	}
	learned, err = filepath.Abs(filepath.Join(dir, summary.Phases[last].Learned))
	return job, learned, err
}
