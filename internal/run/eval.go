package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// Evaluation says how to judge a run's policy.
type Evaluation struct {
	Episodes int64
	// Config, if set, names the system to play and the goal, in place of the run's.
	Config    string
	Overrides []Override
	// Out, if set, is a new folder for the cases and datasets.
	Out string
}

// Evaluate plays the frozen policy of the run in dir, on episodes that no training sees.
func Evaluate(ctx context.Context, dir string, evaluation Evaluation, watcher Watcher) (*Summary, error) {
	applicable := []string{
		"system", "tester.goal", "objective.risk", "objective.budget", "objective.costs", "objective.rest", "objective.seek",
		"randomize", startKey, "seed", "kernel", "threads", "backend", "device",
	}
	if evaluation.Out != "" {
		applicable = append(applicable, "keep", "metrics_every", "tensorboard")
	}
	if err := cmp.Or(refuseInapplicable("eval", evaluation.Overrides, applicable), refuseUsed(evaluation.Out)); err != nil {
		return nil, err
	}
	job, learned, err := evaluation.job(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, policyFile)
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, InputError{err}
	}
	s, err := newSession(ctx, job, watcher)
	defer s.close()
	if err != nil {
		return nil, err
	}
	frozen, err := s.adopt(path, file)
	if err = cmp.Or(err, s.adoptStarts(path, file, false)); err != nil {
		return nil, err
	}
	if out := evaluation.Out; out != "" {
		if err := s.keepIn(out); err != nil {
			return nil, err
		}
	}
	if learned != "" {
		learner, err := job.learnerFor(s.system, learned)
		if err == nil {
			err = s.relearn(learner, learned, learned)
		}
		if err != nil {
			return nil, err
		}
	}
	if out := evaluation.Out; out != "" {
		if err := s.create(out); err != nil {
			return nil, err
		}
		if err := s.prepare(0); err != nil {
			return nil, err
		}
	}
	s.options.Purpose, s.options.Episodes = env.Evaluation, evaluation.Episodes
	s.loop = train.NewLoop(s.game, agent.NewFrozen(frozen, job.Seed), s.options)
	err = s.play(func(bool) error { return nil })
	if s.folder != nil {
		err = cmp.Or(err, s.recordRest())
	}
	summary := s.summary(s.conclude(err))
	summary.WeightsSHA256 = policy.Digest(frozen)
	if s.folder != nil {
		err = cmp.Or(err, s.folder.finish(summary))
	}
	return summary, err
}

// refuseInapplicable keeps a flag from being accepted and then ignored.
func refuseInapplicable(command string, overrides []Override, applicable []string) error {
	if slices.Contains(applicable, "system") {
		applicable = append(slices.Clip(applicable), oracleKeys...)
	}
	for _, o := range overrides {
		if !within(o.Key, applicable) {
			return Inputf("%s: %q does not apply to %s; %s", o.Flag, o.Key, command, setting.Suggest(o.Key, applicable))
		}
	}
	return nil
}

// job also returns the file of what the system to play has learned, if any.
func (e Evaluation) job(dir string) (job *Job, learned string, err error) {
	if e.Config == "" {
		job, learned, err = loadLatest(dir, e.Overrides)
	} else {
		job, err = Load(e.Config, e.Overrides...)
	}
	if err != nil {
		return nil, "", err
	}
	if trained, _, err := loadLatest(dir, nil); err == nil {
		if len(goalOf(job)) == 0 {
			job.Tester = trained.Tester
		}
		if !job.document.Has("objective") {
			job.Objective = trained.Objective
		}
	}
	if e.Config == "" && !overridden(e.Overrides, "randomize") {
		job.Randomize = env.Randomization{}
	}
	// The limits and phases in a config are those of training.
	job.TimeLimit, job.Phases, job.stages = 0, nil, nil
	return job, learned, nil
}

func goalOf(job *Job) policy.Goal {
	if options, ok := job.Tester.Options.(*agent.DFPConfig); ok {
		return options.Goal
	}
	return nil
}

// adopt reads a policy, checks that it can play the game, and gives it the config's goal.
func (s *session) adopt(path string, file []byte) (policy.Policy, error) {
	frozen, err := policy.Unmarshal(file, s.compute)
	if err != nil {
		return nil, Inputf("%s: %w", path, err)
	}
	if err := frozen.Spec().Fits(s.game.Spec()); err != nil {
		return nil, Inputf("%s: cannot play this system: %w", path, err)
	}
	goal := goalOf(s.Job)
	if futures, ok := frozen.(*policy.Futures); ok {
		if o := s.options.Objective; len(goal) == 0 && slices.Equal(futures.Failures, s.game.Spec().FailureNames()) {
			goal = futures.GoalFor(o.Worth, o.Margin, o.Price)
		}
		return frozen, s.blame("tester", futures.SetGoal(goal))
	} else if len(goal) > 0 {
		return nil, s.blame("tester", setting.Errorf("goal", "only a policy that dfp learned has a goal to change"))
	}
	if planner, ok := frozen.(*policy.Planner); ok && slices.Equal(frozen.Spec().FailureNames(), s.game.Spec().FailureNames()) {
		planner.Aim.Seek(s.options.Objective.Worth, s.options.Objective.Price)
	}
	return frozen, nil
}
