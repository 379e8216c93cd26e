package run

import (
	"path/filepath"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// LoadLatest reads the config of a run folder as of its latest test phase, apart from what
// overrides set. It also returns the file of what the system had learned by then, if any.
func LoadLatest(dir string, overrides []setup.Override) (job *setup.Job, learned string, err error) {
	if job, err = setup.LoadRun(dir, overrides); err != nil || len(job.Stages) == 0 {
		return job, "", err
	}
	summary, err := ReadSummary(folder.At(dir), job)
	if err != nil || len(summary.Phases) == 0 {
		return job, "", err
	}
	last := min(len(summary.Phases), len(job.Stages)) - 1
	latest := job.Stages[last]
	if setup.Overridden(overrides, "objective.seek") {
		latest.Objective.Seek = job.Objective.Seek
	}
	if dfp, ok := job.Tester.Options.(*agent.DFPConfig); ok && !setup.Overridden(overrides, "tester.goal") {
		dfp.Goal = latest.Goal
	}
	if job.Objective.Aim = latest.Objective; summary.Phases[last].Learned == "" || setup.Overridden(overrides, "system.controller") {
		return job, "", nil
	}
	learned, err = filepath.Abs(filepath.Join(dir, summary.Phases[last].Learned))
	return job, learned, err
}

// loadInstead reads a config that takes the place of that of the run in dir.
func loadInstead(dir, config string, overrides []setup.Override) (*setup.Job, error) {
	// A policy can play without its run's summary.
	var summary Summary
	_ = folder.At(dir).ReadSummary(&summary)
	return setup.LoadFor(summary.SystemVersion, config, overrides...)
}

// relearn makes the session's game that against the system which knew the file at path.
// Cases will know the file by the given name.
func (s *Session) relearn(learner catalog.Learner, path, name string) error {
	system, err := setup.Knowing(learner, path)
	if err != nil {
		return err
	}
	if _, key := learner.File(); s.cases != nil {
		s.cases.Relearned(key, name)
	}
	s.Game, err = s.OnTerms(system)
	return err
}

// recall is [Session.relearn] for the file that [LoadLatest] gave, if any.
func (s *Session) recall(learned string) error {
	if learned == "" {
		return nil
	}
	learner, err := s.LearnerFor(s.Bare, learned)
	if err != nil {
		return err
	}
	return s.relearn(learner, learned, learned)
}
