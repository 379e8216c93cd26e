package cases

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// Store is a folder that holds a bounded number of cases. When it is full, a riskier
// case displaces a less risky one, but each kind of failure keeps its first.
type Store struct {
	dir     string
	limit   int
	spec    *env.Spec
	system  map[string]any
	learned string
	// kept lists the file names for each kind of failure, oldest first.
	kept [][]string
	// numbers counts those in all traces ever written.
	numbers int
}

// mostNumbers fills a store whose cases are long, at some 300 MB.
const mostNumbers = 1 << 24

// NewStore keeps cases of a game in dir, which must exist. System goes into each [Case].
func NewStore(dir string, limit int, spec *env.Spec, system map[string]any) *Store {
	return &Store{dir: dir, limit: limit, spec: spec, system: system, kept: make([][]string, len(spec.Failures))}
}

// Relearned makes later cases name the file of what the system now knows: under key in
// their system section or, without a key, as Learned.
func (s *Store) Relearned(key, file string) {
	if key == "" {
		s.learned = file
	} else {
		s.system[key] = file
	}
}

// Len is the number of cases held.
func (s *Store) Len() int {
	total := 0
	for _, names := range s.kept {
		total += len(names)
	}
	return total
}

// Offer stores the case that build returns, if a new distinct failure of this kind
// earns a place. ID must differ between distinct failures.
func (s *Store) Offer(kind int, id uint64, build func() *Case) (stored bool, err error) {
	displaced := -1
	if s.Len() >= s.limit || s.numbers >= mostNumbers {
		displaced = s.leastRiskySpare()
		if len(s.kept[kind]) > 0 && (displaced < 0 || s.spec.Failures[displaced].Risk >= s.spec.Failures[kind].Risk) {
			return false, nil
		}
	}
	c := build()
	s.numbers += len(c.Trace) * (len(s.spec.Observation) + len(s.spec.Measurements) + len(s.spec.Actions.Box) + 1)
	c.SetSystem(s.system)
	c.Learned = s.learned
	name := fmt.Sprintf("%s-%016x.json", Slug(c.Failure), id)
	if err := atomicfile.Write(filepath.Join(s.dir, name), c.Write); err != nil {
		return false, err
	}
	s.kept[kind] = append(s.kept[kind], name)
	if displaced < 0 {
		return true, nil
	}
	last := len(s.kept[displaced]) - 1
	name, s.kept[displaced] = s.kept[displaced][last], s.kept[displaced][:last]
	// After a resume the file may be gone already.
	if err := os.Remove(filepath.Join(s.dir, filepath.Base(name))); !errors.Is(err, fs.ErrNotExist) {
		return true, err
	}
	return true, nil
}

// leastRiskySpare returns the least risky kind that has more than one case, or -1.
func (s *Store) leastRiskySpare() int {
	spare := -1
	for kind, names := range s.kept {
		if len(names) > 1 && (spare < 0 || s.spec.Failures[kind].Risk < s.spec.Failures[spare].Risk) {
			spare = kind
		}
	}
	return spare
}

// Riskiest returns the path of the first case of the riskiest kind found, or "".
func (s *Store) Riskiest() string {
	path, risk := "", 0.0
	for kind, names := range s.kept {
		if len(names) > 0 && s.spec.Failures[kind].Risk > risk {
			path, risk = filepath.Join(s.dir, names[0]), s.spec.Failures[kind].Risk
		}
	}
	return path
}

var word = regexp.MustCompile(`[a-z0-9]+`)

// Slug makes a failure's name safe in a file name on every system.
func Slug(name string) string {
	const longest = 40
	text := strings.Join(word.FindAllString(strings.ToLower(name), -1), "-")
	return cmp.Or(text[:min(len(text), longest)], "failure")
}

// Save writes which cases are held.
func (s *Store) Save(encoder *gob.Encoder) error {
	return cmp.Or(encoder.Encode(s.numbers), encoder.Encode(s.kept))
}

// Load reads what Save wrote. Cases found since then stay in the folder: a system
// that does not repeat itself may never show them again.
func (s *Store) Load(decoder *gob.Decoder) error {
	var kept [][]string
	err := cmp.Or(decoder.Decode(&s.numbers), decoder.Decode(&kept))
	copy(s.kept, kept)
	return err
}
