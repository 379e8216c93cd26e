package physical

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/train"
)

// Recover makes the datasets, the cases and the summary of an execution that was killed, from its
// journal. It leaves any other folder alone.
func Recover(dir string) error {
	if !folder.At(dir).Has(journalFile) || !setup.IsSite(folder.At(dir).Path(folder.ConfigFile)) {
		return nil
	}
	site, err := setup.LoadSite(folder.At(dir).Path(folder.ConfigFile))
	if err != nil {
		return err
	}
	f, err := folder.Lock(dir)
	if err != nil {
		return nil //nolint:nilerr // The run is still going.
	}
	defer f.Release()
	job := site.Job()
	if summary, err := run.ReadSummary(f, job); err != nil || summary.Status != run.Running {
		return err
	}
	return playJournal(f, job)
}

// playJournal puts the journal through the loop that the run itself used.
func playJournal(f *folder.Folder, job *setup.Job) error {
	path := f.Path(journalFile)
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
		return input.Errorf("%s: %w", path, err)
	}
	s, err := run.NewLaneSession(context.Background(), job, playback.Spec, playback, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	s.Folder = f
	confirmer, err := keepConfirming(s, f.Dir, plan)
	if err = cmp.Or(err, s.Prepare(0)); err != nil {
		return err
	}
	tester := newScript(playback.Spec, playback.Start, func(_ int, action *env.Action) { playback.Choose(action) })
	s.Loop = train.NewLoop(s.Game, tester, s.Options)
	for err == nil && !playback.Over() {
		err = s.Loop.Round(s.Ctx)
	}
	if playback.Over() {
		err = nil
	} else {
		err = input.Errorf("%s: %w; the rows before it were recovered", path, err)
	}
	if err := s.RecordRest(); err != nil {
		return err
	}
	summary := s.Summarize(run.Killed, err)
	plan.sum(summary, playback.Record(), confirmer)
	summary.Armed, summary.Seconds = true, playback.Seconds
	return f.WriteSummary(summary)
}
