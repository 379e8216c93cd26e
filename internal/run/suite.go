package run

import (
	"errors"

	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/suite"
)

// loadSuite reads a suite, a run folder's failures or one case.
func loadSuite(source string) ([]suite.Entry, error) {
	entries, err := suite.Load(source)
	if err != nil {
		return nil, InputError{err}
	}
	return entries, nil
}

// writeSuite makes a suite with a command's record and the report. Commands also call
// refuseUsed before they start work.
func writeSuite(dir string, entries []suite.Entry, command, source string, result any) error {
	if err := refuseUsed(dir); err != nil {
		return err
	}
	if err := suite.Write(dir, entries, suite.Record{Command: command, Version: Version, Source: source, Result: result}); err != nil {
		return err
	}
	return (&folder{dir: dir}).reportOnSuite()
}

// isSuite tells a suite from the other folders with JSON files in them by its first file.
func (f *folder) isSuite() bool {
	paths, err := suite.Files(f.dir)
	if err != nil || paths[0] == f.dir {
		return false
	}
	_, err = suite.Load(paths[0])
	return err == nil || f.has(suite.RecordDir)
}

func (f *folder) reportOnSuite() error {
	err := report.WriteSuite(f.dir)
	if errors.As(err, new(*report.DataError)) {
		return InputError{err}
	}
	return err
}
