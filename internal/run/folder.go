package run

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
	"github.com/gauntlet/gauntlet/internal/config"
)

// The files of a run folder.
const (
	configFile     = "config.yaml"
	summaryFile    = "summary.json"
	policyFile     = "policy.safetensors"
	failuresDir    = "failures"
	checkpointDir  = "checkpoint"
	checkpointFile = "state"
	lockFile       = ".lock"
)

// folder is a run folder that this process alone is writing.
type folder struct {
	dir  string
	lock *flock.Flock
}

func (f *folder) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

func (f *folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

func (f *folder) release() { _ = f.lock.Unlock() }

// ReserveDir makes the first of runs/NAME-1, runs/NAME-2 and so on that does not exist,
// so that runs started together each get their own. Release removes it if it is still empty.
func ReserveDir(name string) (dir string, release func(), err error) {
	const parent = "runs"
	madeParent := os.Mkdir(parent, 0o777) == nil
	for number := 1; number == 1 || errors.Is(err, fs.ErrExist); number++ {
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", name, number))
		err = os.Mkdir(dir, 0o777)
	}
	if err != nil {
		return "", nil, Inputf("cannot make a folder under %s (%w); name another with --out", parent, errors.Unwrap(err))
	}
	return dir, func() {
		if os.Remove(dir) == nil && madeParent {
			_ = os.Remove(parent)
		}
	}, nil
}

// refuseUsed returns an error unless dir is missing or empty.
func refuseUsed(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return InputError{err}
	}
	// A run that was killed before it had written its config leaves only these.
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != lockFile && !atomicfile.IsDraft(e.Name()) }) {
		return nil
	}
	if _, err := os.Stat(filepath.Join(dir, checkpointDir)); err == nil {
		return Inputf("%s already holds a run; go on with it by --resume, or choose another --out", dir)
	}
	if exists(filepath.Join(dir, comparison.PlanFile)) {
		return Inputf("%s already holds a comparison; go on with it by 'compare --resume', or choose another --out", dir)
	}
	return Inputf("%s is not empty; choose another --out", dir)
}

// createFolder makes a run folder that holds just the config.
func createFolder(dir string, settings *Config) (*folder, error) {
	return claimFolder(dir, func(f *folder) error { return f.writeConfig(settings) })
}

// claimFolder locks a new or empty folder, and has its first file written.
func claimFolder(dir string, write func(*folder) error) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	// Another run may have come and gone while the system was starting.
	if err = refuseUsed(dir); err == nil {
		err = write(f)
	}
	if err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

func lockFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		err = Inputf("%s is in use by another run", dir)
	}
	return f, err
}

// loadRun reads the config of a run folder.
func loadRun(dir string, overrides []Override) (*Job, error) {
	path := filepath.Join(dir, configFile)
	if _, err := os.Stat(path); err != nil {
		return nil, Inputf("%s is not a run folder: %w", dir, err)
	}
	return Load(path, overrides...)
}

func (f *folder) writeConfig(settings *Config) error {
	text, err := config.Marshal(settings)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(f.path(configFile), text)
}

func (f *folder) writeSummary(summary any) error {
	text, err := json.MarshalIndent(summary, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(f.path(summaryFile), append(text, '\n'))
}
