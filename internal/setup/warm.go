package setup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// WarmKey names what a run starts from.
const WarmKey = "warm_start"

// WarmStart says what a run started from.
type WarmStart struct {
	Source string `json:"source"`
	// WeightsSHA256 is as in the source's own summary. Files has the SHA-256 of each file that was read.
	WeightsSHA256 string            `json:"weights_sha256"`
	Files         map[string]string `json:"files"`
}

// HeadStart is the policies that a run starts from. The source's own comes first.
type HeadStart struct {
	names    []string
	files    [][]byte
	Policies []policy.Policy
	Record   *WarmStart
	// Starts are those that the source's policy carries, if any.
	Starts *policy.Starts
}

// fitWarmStart takes out a warm start that the tester cannot have.
func (j *Job) fitWarmStart() {
	if j.WarmStart != "" && !agent.StartsWarm(j.Tester.Options) {
		j.WarmStart, j.Unheeded = "", append(j.Unheeded, WarmKey)
	}
}

func (j *Job) blameWarmStart(path string, err error) error {
	return j.Errorf(WarmKey, "%s: %v", path, err)
}

// ReadHeadStart reads the job's warm start, if it has one, from the first copy that there
// is, or else from its source.
func (j *Job) ReadHeadStart(backend nn.Backend, copies ...string) (*HeadStart, error) {
	h, source := &HeadStart{}, j.WarmStart
	if source == "" {
		return h, nil
	}
	if i := slices.IndexFunc(copies, func(dir string) bool { return dir != "" && folder.Exists(filepath.Join(dir, folder.PolicyFile)) }); i >= 0 {
		source = copies[i]
	}
	info, err := os.Stat(source)
	if err != nil {
		return nil, j.blameWarmStart(source, errors.Unwrap(err))
	}
	h.names, h.Record = []string{folder.PolicyFile}, &WarmStart{Source: j.WarmStart, Files: map[string]string{}}
	if info.IsDir() {
		if !folder.Exists(filepath.Join(source, folder.PolicyFile)) {
			return nil, j.blameWarmStart(source, fmt.Errorf("it holds no %s; name one run of 'gauntlet train', or its policy", folder.PolicyFile))
		}
		players, _ := fs.Glob(os.DirFS(source), folder.PlayersDir+"/[^.]*.safetensors")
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
	if h.Starts, err = policy.StartsOf(h.files[0]); err != nil {
		return nil, j.blameWarmStart(source, err)
	}
	h.Record.WeightsSHA256 = policy.Digest(h.Policies[0])
	return h, nil
}

func (h *HeadStart) read(name, path string, backend nn.Backend) error {
	file, err := textfile.ReadRegular(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	p, err := policy.Unmarshal(file, backend)
	// The policy of auto is also that of one of its players.
	if !slices.ContainsFunc(h.files, func(other []byte) bool { return bytes.Equal(other, file) }) {
		h.Policies = append(h.Policies, p)
	}
	h.files, h.Record.Files[name] = append(h.files, file), fmt.Sprintf("%x", sha256.Sum256(file))
	return err
}

// Keep makes a copy in dir unless there is one. The policy comes last, and shows that it is whole.
func (h *HeadStart) Keep(dir string) error {
	if folder.Exists(filepath.Join(dir, folder.PolicyFile)) {
		return nil
	}
	for i, name := range slices.Backward(h.names) {
		if err := folder.WriteBytes(filepath.Join(dir, name), h.files[i]); err != nil {
			return err
		}
	}
	return nil
}

// WarmUp gives a new tester its head start, under the objective of the first phase.
func (j *Job) WarmUp(h *HeadStart, tester agent.Agent, spec *env.Spec, objective *agent.Objective) error {
	if h.Record == nil {
		return nil
	}
	if len(j.Stages) > 0 {
		if err := j.Reaim(&j.Stages[0], spec, objective, nil); err != nil {
			return err
		}
	}
	if err := agent.WarmStart(tester, h.Policies...); err != nil {
		return j.blameWarmStart(j.WarmStart, err)
	}
	return nil
}
