// Package suites starts the systems that cases name, for the commands that replay, make and use suites.
package suites

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/suite"
)

// loadSuite reads a suite, a run folder's failures or one case.
func loadSuite(source string) ([]suite.Entry, error) {
	entries, err := suite.Load(source)
	if err != nil {
		return nil, input.Blame(err)
	}
	return entries, nil
}

// fitted gives the cases their actions as a system numbers them.
func fitted(entries []suite.Entry, spec *env.Spec) ([]cases.Fitted, error) {
	all := make([]cases.Fitted, len(entries))
	for i, entry := range entries {
		actions, err := entry.ActionsFor(spec)
		if err != nil {
			return nil, input.Errorf("%s: %w", entry.Path, err)
		}
		all[i] = cases.Fitted{Name: entry.Name(), Case: entry.Case, Actions: actions}
	}
	return all, nil
}

// Write makes a suite with a command's record and the report. Commands also call
// refuseUsed before they start work.
func Write(dir string, entries []suite.Entry, command, source string, result any) error {
	if err := folder.RefuseUsed(dir); err != nil {
		return err
	}
	return fill(dir, entries, command, source, result)
}

// fill is [Write] for a folder that the caller has begun.
func fill(dir string, entries []suite.Entry, command, source string, result any) error {
	return fillEach(dir, len(entries), func(i int) (suite.Entry, error) { return entries[i], nil }, command, source, result)
}

// fillEach is [fill] for so many entries that are made one at a time.
func fillEach(dir string, count int, next func(i int) (suite.Entry, error), command, source string, result any) error {
	placed := func(i int) (suite.Entry, error) {
		entry, err := next(i)
		if err == nil {
			entry.Case = relativeTo(dir, entry)
		}
		return entry, err
	}
	if err := suite.WriteEach(dir, count, placed, suite.Record{Command: command, Version: version.Number, Source: source, Result: result}); err != nil {
		return err
	}
	return folder.BlameData(report.WriteSuite(dir))
}

// isSuite tells a suite from the other folders with JSON files in them by its first file.
func isSuite(f *folder.Folder) bool {
	paths, err := suite.Files(f.Dir)
	if err != nil || paths[0] == f.Dir {
		return false
	}
	_, err = suite.Load(paths[0])
	return err == nil || f.Has(suite.RecordDir)
}

// Report writes the page of a suite, or of what was kept of a kill matrix.
func Report(dir string) error {
	f, write := folder.At(dir), report.WriteSuite
	if f.Has(KeptFile) && f.Has(suite.RecordDir) {
		write = report.WriteKept
	} else if !isSuite(f) {
		return input.Errorf("%s holds neither a run nor a comparison nor a suite", dir)
	}
	return f.WriteReport(func() error { return write(dir) })
}

// bySystem groups the cases that were found on the same system, in the same state of learning.
func bySystem(entries []suite.Entry, ownSettings bool) (groups [][]suite.Entry) {
	known := map[string]int{}
	for _, entry := range entries {
		id := entry.Learned
		if ownSettings {
			id += fmt.Sprint(entry.System)
		}
		if _, ok := known[id]; !ok {
			known[id], groups = len(groups), append(groups, nil)
		}
		groups[known[id]] = append(groups[known[id]], entry)
	}
	return groups
}

// sectionFor is the job's system section for a case. It names a case's own files as the case does, so
// that the suite takes them along.
func sectionFor(job *setup.Job, entry suite.Entry) (map[string]any, error) {
	system, err := job.CaseSection()
	for key, value := range entry.System {
		file, _ := value.(string)
		if path, _ := filepath.Abs(filepath.Join(filepath.Dir(entry.Path), file)); suite.IsLearned(file) && system[key] == path {
			system[key] = file
		}
	}
	return system, err
}

// Numbered pads the ith of so many with zeros, counting from 1, so that names sort in order.
func Numbered(i, count int) string { return fmt.Sprintf("%0*d", len(strconv.Itoa(count)), i+1) }
