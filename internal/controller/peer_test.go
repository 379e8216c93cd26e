package controller

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// matchRuntime compares every output of the files in a folder, after the sources have added theirs.
func matchRuntime(t *testing.T, files int, folder string, sources ...string) {
	var models []struct {
		Path    string
		Inputs  [][]float64
		Outputs map[string][][]float64
	}
	if err := json.Unmarshal(peertest.RunPython(t, "testdata/export.py", append([]string{folder}, sources...)...), &models); err != nil || len(models) != files {
		t.Fatalf("%d files, %v", len(models), err)
	}
	for _, model := range models {
		worst := 0.0
		for output, answers := range model.Outputs {
			name := filepath.Base(model.Path) + " " + output
			network, err := Load(model.Path, output)
			if output == "unsupported" && err != nil && strings.Contains(err.Error(), `"CumSum"`) {
				continue
			}
			if err != nil || network.Inputs != len(model.Inputs[0]) || network.Outputs != len(answers[0]) {
				t.Errorf("%s: %v", name, err)
				continue
			}
			runner := network.NewRunner()
			for i, input := range model.Inputs {
				for j, got := range runner.Run(input) {
					worst = max(worst, math.Abs(float64(got)-answers[i][j])/max(1, math.Abs(answers[i][j])))
				}
			}
			if allocations := testing.AllocsPerRun(5, func() { runner.Run(model.Inputs[0]) }); allocations > 0 {
				t.Errorf("%s allocates %v times", name, allocations)
			}
		}
		if t.Logf("%s is within %.1e", filepath.Base(model.Path), worst); !(worst <= 1e-5) {
			t.Fail()
		}
	}
}

func TestExportsMatchOnnxruntime(t *testing.T) {
	matchRuntime(t, 22, t.TempDir(), "pytorch", "baselines", "keras3", "tf2onnx")
}

func TestPublishedNetworksMatchOnnxruntime(t *testing.T) {
	matchRuntime(t, 6, peertest.ReferenceData(t, "."))
}

// Far outside their range the ACAS Xu networks sum values in the thousands to outputs near 1, so float32
// cannot give five decimals, here or in onnxruntime. Only float64 can say who is right.
func TestRoundingIsNoWorseThanOnnxruntimes(t *testing.T) {
	var models []struct {
		Path                   string
		Inputs, Runtime, Exact [][]float64
		Largest                float64
	}
	if err := json.Unmarshal(peertest.RunPython(t, "testdata/exact.py", peertest.ReferenceData(t, "acas-xu")), &models); err != nil || len(models) != 5 {
		t.Fatalf("%d files, %v", len(models), err)
	}
	var ours, theirs, apart []float64
	largest, otherAdvice := 0.0, 0
	for _, model := range models {
		network, err := Load(model.Path, "")
		if err != nil {
			t.Fatal(err)
		}
		runner := network.NewRunner()
		for i, input := range model.Inputs {
			scores, runtime := runner.Run(input), model.Runtime[i]
			for j, exact := range model.Exact[i] {
				got, scale := float64(scores[j]), max(1, math.Abs(exact))
				ours, theirs = append(ours, math.Abs(got-exact)/scale), append(theirs, math.Abs(runtime[j]-exact)/scale)
				apart = append(apart, math.Abs(got-runtime[j])/scale)
			}
			if slices.Index(scores, slices.Min(scores)) != slices.Index(runtime, slices.Min(runtime)) {
				otherAdvice++
			}
		}
		largest = max(largest, model.Largest)
	}
	t.Logf("from float64: at most %.1e and on average %.1e; onnxruntime %.1e and %.1e", slices.Max(ours), mean64(ours), slices.Max(theirs), mean64(theirs))
	t.Logf("at most %.1e apart, with %d other advisories; hidden values reach %.0f", slices.Max(apart), otherAdvice, largest)
	if mean64(ours) > 2*mean64(theirs) || slices.Max(ours) > 2*slices.Max(theirs) {
		t.Fail()
	}
}

func mean64(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}
