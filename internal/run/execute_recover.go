package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/train"
)

// reportedJob reads a run's config. If that is of an execution that was killed, it first
// makes the datasets, the cases and the summary from the journal.
func (f *folder) reportedJob() (*Job, error) {
	if !IsSite(f.path(configFile)) {
		return loadRun(f.dir, nil)
	}
	site, err := LoadSite(f.path(configFile))
	if err != nil {
		return nil, err
	}
	job := site.job()
	if f.lock != nil || !f.has(journalFile) {
		return job, nil
	}
	locked, err := lockFolder(f.dir)
	if err != nil {
		// The run is still going.
		return job, nil
	}
	defer locked.release()
	if summary, err := f.readSummary(job); err != nil || summary.Status != Running {
		return job, err
	}
	return job, locked.recover(job)
}

// recover plays the journal through the loop that the run itself used.
func (f *folder) recover(job *Job) error {
	path := f.path(journalFile)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	plan := &plan{}
	playback, err := robot.NewPlayback(file, plan)
	if errors.Is(err, io.EOF) {
		// The run was killed before it was armed.
		return nil
	} else if err != nil {
		return Inputf("%s: %w", path, err)
	}
	s, err := newLaneSession(context.Background(), job, playback.Spec, playback, nil)
	defer s.close()
	if err != nil {
		return err
	}
	s.folder = f
	confirmer, err := s.keepConfirming(f.dir, plan)
	if err = cmp.Or(err, s.prepare(0)); err != nil {
		return err
	}
	tester := newScript(playback.Spec, playback.Start, func(_ int, action *env.Action) { playback.Choose(action) })
	s.loop = train.NewLoop(s.game, tester, s.options)
	for err == nil && !playback.Over() {
		err = s.loop.Round(s.ctx)
	}
	if playback.Over() {
		err = nil
	} else {
		err = Inputf("%s: %w; the rows before it were recovered", path, err)
	}
	if err := s.recordRest(); err != nil {
		return err
	}
	summary := s.summary(Killed, err)
	plan.sum(summary, playback.Record(), confirmer)
	summary.Armed, summary.Seconds = true, playback.Seconds
	return f.writeSummary(summary)
}
