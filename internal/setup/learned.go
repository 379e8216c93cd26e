package setup

import (
	"errors"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/nn"
)

// CheckPhases tries every phase's aim on a tester that is then of no more use, and returns
// the system's learning side if any phase needs it.
func (j *Job) CheckPhases(system env.Game, spec *env.Spec, objective *agent.Objective, tester agent.Agent, backend nn.Backend) (learner catalog.Learner, err error) {
	for i := range j.Stages {
		stage := &j.Stages[i]
		if err := j.Reaim(stage, spec, objective, tester); err != nil {
			return nil, err
		}
		if stage.Operation > 0 && learner == nil {
			if learner, err = catalog.NewLearner(j.System.Choice, system, j.Seed, backend); err != nil {
				return nil, j.Blame(stage.key, setting.Errorf("operation", "%v", err))
			}
		}
	}
	return learner, nil
}

// Knowing returns the system as it was when a run kept the file at path.
func Knowing(learner catalog.Learner, path string) (env.Game, error) {
	file, err := textfile.ReadRegular(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	system, err := learner.Adopt(file)
	if errors.Is(err, catalog.ErrNotLearned) {
		return nil, input.Errorf("%s: %w", path, err)
	}
	return system, err
}

// LearnerFor returns the learning side of a system that is to be given the file at path.
func (j *Job) LearnerFor(system env.Game, path string) (catalog.Learner, error) {
	// Nothing is trained here, so a case from a GPU replays without one.
	backend, err := OnCPU.OpenBackend()
	if err != nil {
		return nil, err
	}
	learner, err := catalog.NewLearner(j.System.Choice, system, j.Seed, backend)
	if err != nil {
		return nil, input.Errorf("%s: cannot be used: %v", path, err)
	}
	return learner, nil
}
