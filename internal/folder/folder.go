// Package folder claims, locks and names the folders and files that commands leave.
package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
)

// The files of a run folder.
const (
	ConfigFile    = "config.yaml"
	SummaryFile   = "summary.json"
	PolicyFile    = "policy.safetensors"
	FailuresDir   = "failures"
	CheckpointDir = "checkpoint"
	// LearnedDir keeps what the system knew after each operation.
	LearnedDir = "learned"
	// WarmDir has a copy of what a run or a comparison started from.
	WarmDir = "warm-start"
	// PlayersDir has the policy of each of auto's players.
	PlayersDir = "players"
	LockFile   = ".lock"
	reportLock = ".report.lock"
)

// Folder is that of a run, a comparison or a suite. Only one that is locked is this process's alone.
type Folder struct {
	Dir  string
	lock *flock.Flock
}

// At names a folder without locking it.
func At(dir string) *Folder { return &Folder{Dir: dir} }

// Has reports whether the folder holds something of this name.
func (f *Folder) Has(name string) bool { return Exists(f.Path(name)) }

// Path joins names to the folder.
func (f *Folder) Path(names ...string) string { return filepath.Join(f.Dir, filepath.Join(names...)) }

// Release lets go of the lock.
func (f *Folder) Release() { _ = f.lock.Unlock() }

// Reserve makes the first of runs/NAME-1, runs/NAME-2 and so on that does not exist,
// so that runs started together each get their own. Release removes it if it is still empty.
func Reserve(name string) (dir string, release func(), err error) {
	const parent = "runs"
	madeParent := os.Mkdir(parent, 0o777) == nil
	for number := 1; number == 1 || errors.Is(err, fs.ErrExist); number++ {
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", name, number))
		err = os.Mkdir(dir, 0o777)
	}
	if err != nil {
		return "", nil, input.Errorf("cannot make a folder under %s (%w); name another with --out", parent, errors.Unwrap(err))
	}
	return dir, func() {
		if os.Remove(dir) == nil && madeParent {
			_ = os.Remove(parent)
		}
	}, nil
}

// RefuseUsed returns an error unless dir is missing or empty.
func RefuseUsed(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return input.Blame(err)
	}
	// A run that was killed before it had written its config leaves only these.
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != LockFile && !atomicfile.IsDraft(e.Name()) }) {
		return nil
	}
	if Exists(filepath.Join(dir, CheckpointDir)) {
		return input.Errorf("%s already holds a run; go on with it by --resume, or choose another --out", dir)
	}
	if Exists(filepath.Join(dir, comparison.PlanFile)) {
		return input.Errorf("%s already holds a comparison; go on with it by 'compare --resume', or choose another --out", dir)
	}
	return input.Errorf("%s is not empty; choose another --out", dir)
}

// Claim locks a new or empty folder, and has its first file written.
func Claim(dir string, write func(*Folder) error) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	// Another run may have come and gone while the system was starting.
	if err = RefuseUsed(dir); err == nil {
		err = write(f)
	}
	if err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// Lock refuses a folder that another process has locked.
func Lock(dir string) (*Folder, error) {
	f := &Folder{Dir: dir, lock: flock.New(filepath.Join(dir, LockFile))}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		err = input.Errorf("%s is in use by another run", dir)
	}
	return f, err
}

// WriteSummary replaces summary.json.
func (f *Folder) WriteSummary(summary any) error { return WriteJSON(f.Path(SummaryFile), summary) }

// ReadSummary leaves summary as it is if the folder has none.
func (f *Folder) ReadSummary(summary any) error {
	path := f.Path(SummaryFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var head struct {
		Version int `json:"format_version"`
	}
	if _ = json.Unmarshal(text, &head); head.Version > 1 {
		return input.Errorf("%s: has format version %d; use a newer Gauntlet", path, head.Version)
	}
	if err := json.Unmarshal(text, summary); err != nil {
		return input.Errorf("%s: is damaged: %w", path, err)
	}
	return nil
}

// WriteReport calls what writes the folder's page, after any other that is under way.
func (f *Folder) WriteReport(write func() error) error {
	lock := flock.New(f.Path(reportLock))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return BlameData(write())
}

// BlameData makes it the user's to mend that a report's data cannot be read.
func BlameData(err error) error {
	if errors.As(err, new(*report.DataError)) {
		return input.Blame(err)
	}
	return err
}

// IsRunConfig reports whether a file is the config that a run has kept.
func IsRunConfig(path string) bool {
	return filepath.Base(path) == ConfigFile && slices.ContainsFunc([]string{CheckpointDir, FailuresDir, SummaryFile}, At(filepath.Dir(path)).Has)
}
