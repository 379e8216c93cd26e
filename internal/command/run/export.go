package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/policy"
)

// Exporting says how to export a run's policy.
type Exporting struct {
	// Out is a new file, whose extension names the format.
	Out string
	// Observations is how many to verify on. Zero means a number that suits the policy.
	Observations int
}

const exportObservations, plannerObservations = 2000, 100

// Exported describes an export.
type Exported struct {
	File   string `json:"file"`
	Format string `json:"format"`
	Bytes  int    `json:"bytes"`
	Policy string `json:"policy"`
	// Inputs and Outputs are those of an ONNX graph.
	Inputs  []Port `json:"inputs,omitempty"`
	Outputs []Port `json:"outputs,omitempty"`
	// Verified compares the file with the policy.
	Verified policy.Agreement `json:"verified"`
	// Stored is false if the run kept no steps, so that the observations were drawn at random.
	Stored bool `json:"stored_observations"`
}

// Port is an input or an output of an ONNX graph. The batch has the size −1.
type Port struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
	// Fields names the columns of the observation and of the measurements.
	Fields []string `json:"fields,omitempty"`
}

// Export writes the policy of the run in dir for use elsewhere, once the file has proved to act alike.
func Export(ctx context.Context, dir string, x Exporting, watcher Watcher) (*Exported, error) {
	result := &Exported{File: x.Out, Format: strings.TrimPrefix(strings.ToLower(filepath.Ext(x.Out)), ".")}
	if err := x.checkOut(result.Format); err != nil {
		return nil, err
	}
	if folder.Exists(filepath.Join(dir, comparison.PlanFile)) {
		return nil, input.Errorf("%s is a comparison; name one of its runs, as in %s", dir, filepath.Join(dir, "runs", "TESTER", "seed-1"))
	}
	path := filepath.Join(dir, folder.PolicyFile)
	original, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("%s is not a run with a policy: %w", dir, err)
	}
	backend, err := setup.SingleThreaded()
	if err != nil {
		return nil, err
	}
	frozen, err := policy.Unmarshal(original, backend)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	count := exportObservations
	if _, plans := frozen.(*policy.Planner); x.Observations > 0 {
		count = x.Observations
	} else if plans {
		count = plannerObservations
	}
	var states []env.State
	if states, result.Stored, err = exampleStates(dir, frozen.Spec(), count); err != nil {
		return nil, input.Blame(err)
	}
	if !result.Stored {
		watcher.Warn("the run kept no steps, so the export is verified on observations drawn at random")
	}
	export := policy.NewExport(frozen, backend)
	if export.Starts, err = policy.StartsOf(original); err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	result.Policy = export.Kind
	file, err := result.verify(ctx, export, states)
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was written", err)
	}
	for i, port := range result.Inputs {
		fields := map[string][]env.Field{"observation": frozen.Spec().Observation, "measurements": frozen.Spec().Measurements}
		result.Inputs[i].Fields = env.FieldNames(fields[port.Name])
	}
	if err := x.checkOut(result.Format); err != nil {
		return nil, err
	}
	return result, folder.WriteBytes(x.Out, file)
}

func (x Exporting) checkOut(format string) error {
	if format != "onnx" && format != "safetensors" {
		return input.Errorf("--out %q: name a file that ends in .onnx or .safetensors", x.Out)
	}
	if info, err := os.Lstat(x.Out); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return input.Errorf("%s already exists; choose another --out", x.Out)
	}
	return nil
}

func ports(all []onnx.Port) (described []Port) {
	for _, port := range all {
		described = append(described, Port{Name: port.Name, Type: port.Type.String(), Shape: slices.Clone(port.Shape)})
	}
	return described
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
	if file, err = export.ONNX(version.Number); err != nil {
		return nil, err
	}
	model, err := onnx.Unmarshal(file)
	if err != nil {
		return nil, fmt.Errorf("the export cannot be read back: %w", err)
	}
	r.Inputs, r.Outputs, r.Bytes = ports(model.Graph.Inputs), ports(model.Graph.Outputs), len(file)
	r.Verified, err = export.VerifyONNX(ctx, model, states)
	return file, err
}
