package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// Write makes a suite in a new or empty folder: [Load] sees all of it or none. What the
// cases' system had learned is copied along.
func Write(dir string, entries []Entry, records ...Record) error {
	return WriteEach(dir, len(entries), func(i int) (Entry, error) { return entries[i], nil }, records...)
}

// WriteEach is [Write] for so many entries that are made one at a time. The records are written
// after the last. If an entry cannot be made, the earlier ones are removed.
func WriteEach(dir string, count int, entry func(i int) (Entry, error), records ...Record) error {
	if count == 0 {
		return errors.New("a suite needs at least one case")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	marker, err := os.OpenFile(filepath.Join(dir, unfinishedFile), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	if err := marker.Close(); err != nil {
		return err
	}
	var written []string
	for i := range count {
		e, err := entry(i)
		if err != nil {
			for _, file := range append(written, marker.Name()) {
				if os.Remove(file) != nil {
					break
				}
			}
			return err
		}
		if err := e.writeTo(dir); err != nil {
			return err
		}
		written = append(written, e.fileIn(dir))
	}
	for _, record := range records {
		if err := record.Write(dir); err != nil {
			return err
		}
	}
	return os.Remove(marker.Name())
}

func (e Entry) fileIn(dir string) string {
	return filepath.Join(dir, strings.TrimLeft(strings.TrimSuffix(e.Name(), filepath.Ext(e.Path)), ".")+".json")
}

func (e Entry) writeTo(dir string) (err error) {
	if e, err = e.Whole(); err != nil {
		return err
	}
	c := *e.Case
	c.Version, c.System = cases.Version, maps.Clone(c.System)
	if c.Learned, err = e.carry(c.Learned, dir); err != nil {
		return err
	}
	for key, value := range c.System {
		if file, ok := value.(string); ok {
			if c.System[key], err = e.carry(file, dir); err != nil {
				return err
			}
		}
	}
	target := e.fileIn(dir)
	if exists(target) {
		return fmt.Errorf("two cases would both be %s", target)
	}
	return atomicfile.Write(target, c.Write)
}

// IsLearned reports whether a case's text names a file that [Write] takes along.
func IsLearned(file string) bool {
	folder, _ := path.Split(filepath.ToSlash(file))
	return strings.TrimPrefix(folder, "../") == learnedDir+"/"
}

// carry copies a file of a run's or a suite's learned/ into dir, and returns its name from there.
// Any other text comes back as it is, so that a case cannot have a stranger's files copied.
func (e Entry) carry(file, dir string) (string, error) {
	if !IsLearned(file) {
		return file, nil
	}
	data, err := os.ReadFile(filepath.Join(filepath.Dir(e.Path), file))
	if err != nil {
		return "", fmt.Errorf("%s: %w", e.Path, err)
	}
	name := filepath.Base(file)
	target := filepath.Join(dir, learnedDir, name)
	// Runs give the same names to what their systems learned.
	for number := 2; exists(target); number++ {
		if held, err := os.ReadFile(target); err != nil || bytes.Equal(held, data) {
			return path.Join(learnedDir, name), err
		}
		name = fmt.Sprintf("%d-%s", number, filepath.Base(file))
		target = filepath.Join(dir, learnedDir, name)
	}
	return path.Join(learnedDir, name), cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), atomicfile.WriteBytes(target, data))
}
