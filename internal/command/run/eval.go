package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// Evaluation says how to judge a run's policy.
type Evaluation struct {
	Episodes int64
	// Config, if set, names the system to play and the goal, in place of the run's.
	Config    string
	Overrides []setup.Override
	// Out, if set, is a new folder for the cases and datasets.
	Out string
}

// Evaluate plays the frozen policy of the run in dir, on episodes that no training sees.
func Evaluate(ctx context.Context, dir string, evaluation Evaluation, watcher Watcher) (*Summary, error) {
	applicable := []string{
		"system", "tester.goal", "objective.risk", "objective.budget", "objective.costs", "objective.rest", "objective.seek",
		"randomize", setup.StartKey, "seed", "kernel", "threads", "backend", "device",
	}
	if evaluation.Out != "" {
		applicable = append(applicable, "keep", "metrics_every", "tensorboard")
	}
	if err := cmp.Or(setup.RefuseInapplicable("eval", evaluation.Overrides, applicable), folder.RefuseUsed(evaluation.Out)); err != nil {
		return nil, err
	}
	job, learned, err := evaluation.job(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, folder.PolicyFile)
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	s, err := NewSession(ctx, job, watcher)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	frozen, err := s.Freeze(path, file, false)
	if err != nil {
		return nil, err
	}
	if out := evaluation.Out; out != "" {
		if err := s.KeepIn(out); err != nil {
			return nil, err
		}
	}
	if err := s.recall(learned); err != nil {
		return nil, err
	}
	if out := evaluation.Out; out != "" {
		if err := s.create(out); err != nil {
			return nil, err
		}
		if err := s.Prepare(0); err != nil {
			return nil, err
		}
	}
	s.Options.Purpose, s.Options.Episodes = env.Evaluation, evaluation.Episodes
	s.Loop = train.NewLoop(s.Game, agent.NewFrozen(frozen, job.Seed), s.Options)
	err = s.Play(func(bool) error { return nil })
	if s.Folder != nil {
		err = cmp.Or(err, s.RecordRest())
	}
	summary := s.Summarize(s.Conclude(err))
	summary.WeightsSHA256 = policy.Digest(frozen)
	if s.Folder != nil {
		err = cmp.Or(err, Finish(s.Folder, summary))
	}
	return summary, err
}

// job also returns the file of what the system to play has learned, if any.
func (e Evaluation) job(dir string) (job *setup.Job, learned string, err error) {
	if e.Config == "" {
		job, learned, err = LoadLatest(dir, e.Overrides)
	} else {
		job, err = loadInstead(dir, e.Config, e.Overrides)
	}
	if err != nil {
		return nil, "", err
	}
	if trained, _, err := LoadLatest(dir, nil); err == nil {
		if len(setup.GoalOf(job)) == 0 {
			job.Tester = trained.Tester
		}
		if !job.Has("objective") {
			job.Objective = trained.Objective
		}
	}
	if e.Config == "" && !setup.Overridden(e.Overrides, "randomize") {
		job.Randomize = env.Randomization{}
	}
	// The limits and phases in a config are those of training.
	job.TimeLimit = 0
	job.DropPhases()
	return job, learned, nil
}
