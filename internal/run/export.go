package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

// Exporting says how to export a run's policy.
type Exporting struct {
	// Out is a new file, whose extension names the format.
	Out string
	// Observations is how many to verify on. Zero means a number that suits the policy.
	Observations int
	// Episodes is how many a distilled policy and its planner each play. Zero means the default,
	// which is none if the system is an outside one.
	Episodes int64
}

const (
	exportObservations, plannerObservations = 2000, 100
	exportEpisodes                          = 100
)

// Exported describes an export.
type Exported struct {
	File   string `json:"file"`
	Format string `json:"format"`
	Bytes  int    `json:"bytes"`
	Policy string `json:"policy"`
	// Inputs are those of an ONNX graph.
	Inputs []ExportedInput `json:"inputs,omitempty"`
	// Verified compares the file with the policy, or with the distilled one if there is one.
	Verified policy.Agreement `json:"verified"`
	// Stored is false if the run kept no steps, so that the observations were drawn at random.
	Stored    bool          `json:"stored_observations"`
	Distilled *Distillation `json:"distilled"`
}

// ExportedInput is an input of an ONNX graph. The batch has the size −1.
type ExportedInput struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
}

// Distillation compares a distilled policy with its planner.
type Distillation struct {
	Agreement     float64 `json:"agreement"`
	SelfAgreement float64 `json:"planner_self_agreement"`
	// These are nil if the system was not played.
	Planner   *Outcome `json:"planner"`
	Distilled *Outcome `json:"export"`
}

// Export writes the policy of the run in dir for use elsewhere, once the file has proved to act alike.
func Export(ctx context.Context, dir string, x Exporting, watcher Watcher) (*Exported, error) {
	result := &Exported{File: x.Out, Format: strings.TrimPrefix(strings.ToLower(filepath.Ext(x.Out)), ".")}
	if err := x.checkOut(result.Format); err != nil {
		return nil, err
	}
	if exists(filepath.Join(dir, comparison.PlanFile)) {
		return nil, Inputf("%s is a comparison; name one of its runs, as in %s", dir, filepath.Join(dir, "runs", "TESTER", "seed-1"))
	}
	path := filepath.Join(dir, policyFile)
	original, err := os.ReadFile(path)
	if err != nil {
		return nil, Inputf("%s is not a run with a policy: %w", dir, err)
	}
	backend, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	frozen, err := policy.Unmarshal(original, backend)
	if err != nil {
		return nil, Inputf("%s: %w", path, err)
	}
	count := exportObservations
	if _, plans := frozen.(*policy.Planner); x.Observations > 0 {
		count = x.Observations
	} else if plans {
		count = plannerObservations
	}
	var states []env.State
	if states, result.Stored, err = exampleStates(dir, frozen.Spec(), count); err != nil {
		return nil, InputError{err}
	}
	if !result.Stored {
		watcher.Warn("the run kept no steps, so the export is verified on observations drawn at random")
	}
	export := policy.NewExport(frozen, backend)
	result.Policy = export.Kind
	if result.Format == "onnx" && export.NeedsDistilling() {
		// The examples do not depend on the number of observations, and so neither does the file.
		examples, _, err := exampleStates(dir, frozen.Spec(), plannerObservations)
		if err != nil {
			return nil, InputError{err}
		}
		export.Distill(examples)
	} else if x.Episodes > 0 {
		return nil, Inputf("--episodes applies only to a distilled policy, and this export is equivalent")
	}
	file, err := result.verify(ctx, export, states)
	if err == nil && export.Distilled {
		result.Distilled, err = x.compare(ctx, dir, export, states, watcher)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was written", err)
	}
	if err := errors.Join(x.checkOut(result.Format), os.MkdirAll(filepath.Dir(x.Out), 0o777)); err != nil {
		return nil, InputError{err}
	}
	return result, atomicfile.WriteBytes(x.Out, file)
}

func (x Exporting) checkOut(format string) error {
	if format != "onnx" && format != "safetensors" {
		return Inputf("--out %q: name a file that ends in .onnx or .safetensors", x.Out)
	}
	if info, err := os.Lstat(x.Out); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return Inputf("%s already exists; choose another --out", x.Out)
	}
	return nil
}

// verify makes the file and reads it back.
func (r *Exported) verify(ctx context.Context, export *policy.Export, states []env.State) (file []byte, err error) {
	if r.Format == "safetensors" {
		if file, err = export.Safetensors(); err == nil {
			r.Verified, err = export.VerifySafetensors(file, states)
		}
		r.Bytes = len(file)
		return file, err
	}
	if file, err = export.ONNX(Version); err != nil {
		return nil, err
	}
	model, err := onnx.Unmarshal(file)
	if err != nil {
		return nil, fmt.Errorf("the export cannot be read back: %w", err)
	}
	for _, port := range model.Graph.Inputs {
		r.Inputs = append(r.Inputs, ExportedInput{port.Name, port.Type.String(), slices.Clone(port.Shape)})
	}
	r.Bytes = len(file)
	r.Verified, err = export.VerifyONNX(ctx, model, states)
	return file, err
}

// compare plays the planner and the distilled policy on the same episodes.
func (x Exporting) compare(ctx context.Context, dir string, export *policy.Export, states []env.State, watcher Watcher) (*Distillation, error) {
	d := &Distillation{}
	d.Agreement, d.SelfAgreement = export.Likeness(states)
	if x.Episodes == 0 {
		// An outside system may be a robot, which an export must not move unasked.
		if job, _, err := loadLatest(dir, nil); err != nil || job.isOutside() {
			return d, nil //nolint:nilerr // Without its config, the system is not at hand.
		}
		x.Episodes = exportEpisodes
	}
	planner, err := Evaluate(ctx, dir, Evaluation{Episodes: x.Episodes}, watcher)
	if err != nil {
		return nil, err
	}
	distilled, err := Evaluate(ctx, dir, Evaluation{Episodes: x.Episodes, substitute: export.Policy}, watcher)
	if err != nil {
		return nil, err
	}
	d.Planner, d.Distilled = &planner.Outcome, &distilled.Outcome
	if d.Distilled.FailureRateInterval[1] < d.Planner.FailureRateInterval[0] {
		watcher.Warn("the export fails the system less often than its planner; train with the tester dfp, dqn or ppo for a policy that is exported whole")
	}
	return d, nil
}
