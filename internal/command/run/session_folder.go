package run

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
)

// KeepIn arranges for cases and datasets to go to dir. It touches no file.
func (s *Session) KeepIn(dir string) error {
	system, err := s.CaseSection()
	if err != nil {
		return err
	}
	s.cases = cases.NewStore(filepath.Join(dir, folder.FailuresDir), s.Keep.Cases, s.Game.Spec(), system)
	s.data, err = dataset.NewWriter(dir, s.Game.Spec(), s.Keep.StepsMegabytes<<20)
	s.board.Recorder = s.data
	s.Options.Cases, s.Options.Recorder, s.Options.MetricsEvery = s.cases, &s.board, s.MetricsEvery
	return err
}

// create makes the folder that KeepIn was given.
func (s *Session) create(dir string) (err error) {
	if s.Folder, err = folder.Claim(dir, s.Save); err != nil {
		return err
	}
	s.OnClose(s.Folder.Release)
	return nil
}

// Prepare readies the folder for what follows the given step.
func (s *Session) Prepare(step int64) error {
	return errors.Join(os.MkdirAll(s.Folder.Path(folder.FailuresDir), 0o777), s.data.Prepare(), s.openBoard(step))
}

// record keeps what follows in a new folder.
func (s *Session) record(dir string) error {
	if err := s.KeepIn(dir); err != nil {
		return err
	}
	if err := s.create(dir); err != nil {
		return err
	}
	return s.Prepare(0)
}

// Flush writes the rows so far, for a session that no checkpoint covers.
func (s *Session) Flush() error { return cmp.Or(s.data.Flush(), s.board.flush()) }

// RecordRest writes the rows that no checkpoint covers.
func (s *Session) RecordRest() error {
	if err := s.Loop.RecordRest(); err != nil {
		return err
	}
	return errors.Join(s.data.Finish(), s.board.flush())
}
