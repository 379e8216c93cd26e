package controller

import (
	"encoding/json"
	"math"
	"path/filepath"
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
