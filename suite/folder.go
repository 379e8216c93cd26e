package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// A suite is a folder of case files. Nothing else at its top level ends in .json.
const (
	// MaxCases bounds a suite.
	MaxCases = 100_000
	// unfinishedFile is there while a suite is written, so that half a suite never passes for a whole one.
	unfinishedFile = ".unfinished"
	learnedDir     = "learned"
	// runFailures is where a run folder keeps its cases.
	runFailures = "failures"
)

// Entry is a case and its file. Of an entry to be written, Path gives the file's name, and
// the folder at which the case's relative paths start.
type Entry struct {
	Path string
	*cases.Case
	// outlined means that the trace, the labels and the fields' names are only in the file.
	outlined bool
}

// Outline lets go of what makes up most of the size of an entry that was read from its file.
// [Entry.Whole] reads that again.
func (e Entry) Outline() Entry {
	// Only its trace shows what the numbers of a case without fields' names are.
	if e.Fields == nil {
		return e
	}
	c := *e.Case
	c.Trace, c.Labels, c.Fields = nil, nil, nil
	return Entry{e.Path, &c, true}
}

// Whole returns the entry with all that [Entry.Outline] left in the file.
func (e Entry) Whole() (Entry, error) {
	if !e.outlined {
		return e, nil
	}
	read, err := cases.Read(e.Path)
	if err != nil {
		return e, err
	}
	c := *e.Case
	c.Trace, c.Labels, c.Fields = read.Trace, read.Labels, read.Fields
	return Entry{Path: e.Path, Case: &c}, nil
}

// Name is that of the case's file.
func (e Entry) Name() string { return filepath.Base(e.Path) }

// Load reads a suite, the failures of a run folder or a single case, in the order of the
// files' names. Having no case is an error, and so is any damaged one.
func Load(source string) ([]Entry, error) { return load(source, func(e Entry) Entry { return e }) }

// LoadOutlines is [Load], but keeps only each entry's [Entry.Outline].
func LoadOutlines(source string) ([]Entry, error) { return load(source, Entry.Outline) }

func load(source string, keep func(Entry) Entry) ([]Entry, error) {
	paths, err := Files(source)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(paths))
	for i, path := range paths {
		c, err := cases.Read(path)
		if err != nil {
			return nil, err
		}
		entries[i] = keep(Entry{Path: path, Case: c})
	}
	return entries, nil
}

// Files lists what [Load] would read.
func Files(source string) ([]string, error) {
	info, err := os.Stat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: there is no such suite, run folder or case", source)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []string{source}, nil
	case exists(filepath.Join(source, unfinishedFile)):
		return nil, fmt.Errorf("%s: the suite was not written to its end; delete it and make it again", source)
	case exists(filepath.Join(source, runFailures)):
		source = filepath.Join(source, runFailures)
	}
	listing, err := os.ReadDir(source)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, file := range listing {
		// Editors and archivers leave hidden twins of files.
		if name := file.Name(); strings.EqualFold(filepath.Ext(name), ".json") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(source, name))
		}
	}
	switch {
	case len(paths) == 0:
		return nil, fmt.Errorf("%s: holds no case (*.json)", source)
	case len(paths) > MaxCases:
		return nil, fmt.Errorf("%s: holds %d cases; the limit is %d", source, len(paths), MaxCases)
	}
	return paths, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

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
