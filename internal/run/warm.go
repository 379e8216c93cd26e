package run

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

const (
	warmKey = "warm_start"
	// warmDir has a copy of what a run or a comparison started from, and playersDir the policy of each of auto's players.
	warmDir, playersDir = "warm-start", "players"
)

// WarmStart says what a run started from.
type WarmStart struct {
	Source string `json:"source"`
	// WeightsSHA256 is as in the source's own summary. Files has the SHA-256 of each file that was read.
	WeightsSHA256 string            `json:"weights_sha256"`
	Files         map[string]string `json:"files"`
}

// headStart is the policies that a run starts from. The source's own comes first.
type headStart struct {
	names    []string
	files    [][]byte
	policies []policy.Policy
	record   *WarmStart
}

// fitWarmStart takes out a warm start that the tester cannot have.
func (j *Job) fitWarmStart() {
	if j.WarmStart != "" && !agent.StartsWarm(j.Tester.Options) {
		j.WarmStart, j.unheeded = "", append(j.unheeded, warmKey)
	}
}

func (j *Job) blameWarmStart(path string, err error) error {
	return j.document.Locate(setting.Errorf(warmKey, "%s: %v", path, err))
}

// readHeadStart reads the job's warm start, if it has one, from the first copy that there
// is, or else from its source.
func (j *Job) readHeadStart(backend nn.Backend, copies ...string) (*headStart, error) {
	h, source := &headStart{}, j.WarmStart
	if source == "" {
		return h, nil
	}
	if i := slices.IndexFunc(copies, func(dir string) bool { return dir != "" && exists(filepath.Join(dir, policyFile)) }); i >= 0 {
		source = copies[i]
	}
	info, err := os.Stat(source)
	if err != nil {
		return nil, j.blameWarmStart(source, errors.Unwrap(err))
	}
	h.names, h.record = []string{policyFile}, &WarmStart{Source: j.WarmStart, Files: map[string]string{}}
	if info.IsDir() {
		if !exists(filepath.Join(source, policyFile)) {
			return nil, j.blameWarmStart(source, fmt.Errorf("it holds no %s; name one run of 'gauntlet train', or its policy", policyFile))
		}
		players, _ := fs.Glob(os.DirFS(source), playersDir+"/[^.]*.safetensors")
		h.names = append(h.names, players...)
	}
	for _, name := range h.names {
		path := source
		if info.IsDir() {
			path = filepath.Join(source, name)
		}
		if err := h.read(name, path, backend); err != nil {
			return nil, j.blameWarmStart(path, err)
		}
	}
	h.record.WeightsSHA256 = policy.Digest(h.policies[0])
	return h, nil
}

func (h *headStart) read(name, path string, backend nn.Backend) error {
	file, err := catalog.ReadRegular(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	p, err := policy.Unmarshal(file, backend)
	// The policy of auto is also that of one of its players.
	if !slices.ContainsFunc(h.files, func(other []byte) bool { return bytes.Equal(other, file) }) {
		h.policies = append(h.policies, p)
	}
	h.files, h.record.Files[name] = append(h.files, file), fmt.Sprintf("%x", sha256.Sum256(file))
	return err
}

// keep makes a copy in dir unless there is one. The policy comes last, and shows that it is whole.
func (h *headStart) keep(dir string) error {
	if exists(filepath.Join(dir, policyFile)) {
		return nil
	}
	for i, name := range slices.Backward(h.names) {
		if err := writeIn(dir, name, h.files[i]); err != nil {
			return err
		}
	}
	return nil
}

func writeIn(dir, name string, file []byte) error {
	path := filepath.Join(dir, name)
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), atomicfile.WriteBytes(path, file))
}

// warm gives a new tester its head start, under the objective of the first phase.
func (j *Job) warm(h *headStart, tester agent.Agent, spec *env.Spec, objective *agent.Objective) error {
	if h.record == nil {
		return nil
	}
	if len(j.stages) > 0 {
		if err := j.aim(&j.stages[0], spec, objective, nil); err != nil {
			return err
		}
	}
	if err := agent.WarmStart(tester, h.policies...); err != nil {
		return j.blameWarmStart(j.WarmStart, err)
	}
	return nil
}

// warmUp is for a tester that no checkpoint will be loaded into.
func (t *training) warmUp() error {
	return t.warm(t.headStart, t.tester, t.game.Spec(), t.options.Objective)
}

// keepPlayers writes all that auto has learned, of which its policy is only the surest part.
func (f *folder) keepPlayers(tester agent.Agent) error {
	auto, ok := tester.(*agent.Auto)
	if !ok {
		return nil
	}
	players := auto.Policies()
	if players["planner"] == nil {
		// A phase's fresh tester has no model yet, and the last one's is not its own.
		_ = os.Remove(f.path(playersDir, "planner.safetensors"))
	}
	for name, p := range players {
		file, err := policy.Marshal(p)
		if err == nil {
			err = writeIn(f.dir, path.Join(playersDir, name+".safetensors"), file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sharedCopy is where the comparison in dir keeps the job's warm start for all its runs.
func (j *Job) sharedCopy(dir string) string {
	return filepath.Join(dir, warmDir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(j.WarmStart))))
}

// keepWarmStarts copies a comparison's sources, so that its last run starts from the same as its first.
func keepWarmStarts(dir string, plan *comparison.Plan) error {
	for _, table := range plan.Tables {
		for i := range table.Groups {
			job, err := groupJob(dir, &table.Groups[i])
			if err != nil {
				return err
			}
			if job.WarmStart == "" || exists(filepath.Join(job.warmCopy, policyFile)) {
				continue
			}
			backend, err := cpu.New(cpu.Options{})
			if err != nil {
				return err
			}
			h, err := job.readHeadStart(backend)
			if err == nil {
				err = h.keep(job.warmCopy)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
