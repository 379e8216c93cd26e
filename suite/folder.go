package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/parallel"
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
	entries, errs := Read(paths, keep)
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return entries, nil
}

// Read gives for each file what keep makes of its entry, or its error. It calls keep from several goroutines.
func Read(paths []string, keep func(Entry) Entry) ([]Entry, []error) {
	entries, errs := make([]Entry, len(paths)), make([]error, len(paths))
	parallel.Each(paths, func(i int, path string) {
		var c *cases.Case
		if c, errs[i] = cases.Read(path); errs[i] == nil {
			entries[i] = keep(Entry{Path: path, Case: c})
		}
	})
	return entries, errs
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
