package report

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/parallel"
)

const (
	maxCases = 2000
	// A case file up to this size is read whole at once. Of a larger one the head must do
	// until it has earned a place in the player.
	smallCase   = 4 << 10
	stderrBytes = 1000
)

// listing is a case, as the page's script gets it.
type listing struct {
	Group     int    `json:"group"`
	Signature string `json:"signature"`
	Command   string `json:"command"`
	// Step and Episode say when it was found, Seen how often, and Length how many steps it takes.
	Step    int64  `json:"step"`
	Episode int64  `json:"episode"`
	Seen    int64  `json:"seen"`
	Length  int    `json:"length,omitempty"`
	Stderr  string `json:"stderr,omitempty"`

	identity
	risk  float64
	group *group
	path  string
	size  int64
	// whole is nil until all of the file has been read.
	whole *cases.Case
	err   error
}

// listCases reads the head of each case, in the order in which they were found.
func (p *runPage) listCases() []*listing {
	dir := filepath.Join(p.run.Dir, "failures")
	names, _ := fs.Glob(os.DirFS(dir), "[^.]*.json")
	// A file's name begins with its kind of failure.
	names = takeTurns(names, func(name string) string { return name[:strings.LastIndexByte(name, '-')+1] })
	if extra := len(names) - maxCases; extra > 0 {
		names = names[:maxCases]
		p.leaveOut("%s in failures/, past the limit of %s.", count(extra, "case"), whole(maxCases))
	}
	listed := make([]*listing, len(names))
	for i, name := range names {
		listed[i] = &listing{path: filepath.Join(dir, name)}
	}
	parallel.Each(listed, func(_ int, l *listing) { l.readHead(p.run.censored) })
	var unreadable []error
	listed = slices.DeleteFunc(listed, func(l *listing) bool {
		// A run that is still going may have displaced the case.
		if l.err != nil && !errors.Is(l.err, fs.ErrNotExist) {
			unreadable = append(unreadable, l.err)
		}
		return l.err != nil
	})
	if len(unreadable) > 0 {
		p.leaveOut("%s that could not be read. The first: %s", count(len(unreadable), "case"), clip(unreadable[0].Error(), 10*nameBytes))
	}
	slices.SortStableFunc(listed, func(a, b *listing) int { return cmp.Compare(a.Step, b.Step) })
	return listed
}

func (l *listing) readHead(censor func(string) string) {
	var info fs.FileInfo
	if info, l.err = os.Stat(l.path); l.err != nil {
		return
	}
	var c *cases.Case
	if l.size = info.Size(); l.size > smallCase {
		c, l.err = cases.ReadHead(l.path)
	} else {
		l.readWhole()
		c = l.whole
	}
	if l.err != nil {
		return
	}
	l.identity, l.risk = identity{c.Failure, c.Signature}, c.Risk
	l.Signature, l.Step, l.Episode = name(c.Signature), c.Step, c.Episode
	if l.Stderr = censor(c.Stderr); len(l.Stderr) > stderrBytes {
		l.Stderr = "…" + strings.ToValidUTF8(l.Stderr[len(l.Stderr)-stderrBytes:], "")
	}
	l.Stderr = clip(l.Stderr, textBytes)
}

func (l *listing) readWhole() {
	if l.whole, l.err = cases.Read(l.path); l.err == nil {
		l.Length = len(l.whole.Actions)
	}
}

// takeTurns reorders items so that every key gets its first before any gets its second.
func takeTurns[T any, K comparable](items []T, key func(T) K) []T {
	var rounds [][]T
	turns := map[K]int{}
	for _, item := range items {
		turn := turns[key(item)]
		if turns[key(item)]++; turn == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[turn] = append(rounds[turn], item)
	}
	return slices.Concat(rounds...)
}
