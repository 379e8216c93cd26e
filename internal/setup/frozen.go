package setup

import (
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// GoalOf is empty unless the job's tester is dfp.
func GoalOf(job *Job) policy.Goal {
	if options, ok := job.Tester.Options.(*agent.DFPConfig); ok {
		return options.Goal
	}
	return nil
}

// AdoptPolicy reads a policy, checks that it can play the game, and gives it the config's goal.
func (j *Job) AdoptPolicy(path string, file []byte, spec *env.Spec, objective *agent.Objective, backend nn.Backend) (policy.Policy, error) {
	frozen, err := policy.Unmarshal(file, backend)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	if err := frozen.Spec().Fits(spec); err != nil {
		return nil, input.Errorf("%s: cannot play this system: %w", path, err)
	}
	goal := GoalOf(j)
	if futures, ok := frozen.(*policy.Futures); ok {
		if len(goal) == 0 && slices.Equal(futures.Failures, spec.FailureNames()) {
			goal = futures.GoalFor(objective.Worth, futures.Lowered(objective.Margins, objective.Margin), objective.Price)
		}
		return frozen, j.Blame("tester", futures.SetGoal(goal))
	} else if len(goal) > 0 {
		return nil, j.Blame("tester", setting.Errorf("goal", "only a policy that dfp learned has a goal to change"))
	}
	if planner, ok := frozen.(*policy.Planner); ok && slices.Equal(frozen.Spec().FailureNames(), spec.FailureNames()) {
		planner.Aim.Seek(objective.Worth, objective.Price)
	}
	return frozen, nil
}
