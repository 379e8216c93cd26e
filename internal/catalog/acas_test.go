package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

// writeAdviser writes a network that always gives one advisory.
func writeAdviser(t *testing.T, path string, inputs, advisory int) {
	t.Helper()
	costs := make([]float64, 5)
	costs[advisory] = -1
	model := onnx.Model{Opset: onnx.Opset, Graph: onnx.Graph{
		Inputs:    []onnx.Port{{Name: "x", Type: onnx.Float, Shape: []int{1, inputs}}},
		Outputs:   []onnx.Port{{Name: "y", Type: onnx.Float, Shape: []int{1, 5}}},
		Nodes:     []onnx.Node{{Op: "Gemm", Inputs: []string{"x", "w", "b"}, Outputs: []string{"y"}}},
		Constants: []onnx.Tensor{onnx.NewTensor(onnx.Float, make([]float64, inputs*5), inputs, 5), onnx.NewTensor(onnx.Float, costs, 5)},
	}}
	model.Graph.Constants[0].Name, model.Graph.Constants[1].Name = "w", "b"
	if err := os.WriteFile(path, model.Marshal(), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestACASAsksEachNetworkAndNamesWhatIsWrong(t *testing.T) {
	options := defaultACAS()
	refuses := func(cause string) {
		t.Helper()
		if _, err := openACAS(t.Context(), options, 1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, not %q", err, cause)
		}
	}
	refuses("must name the folder")
	options.Networks = t.TempDir()
	refuses(options.Files[0])
	for i, name := range options.Files {
		writeAdviser(t, filepath.Join(options.Networks, name), 5, (i+2)%5)
	}

	game, err := openACAS(t.Context(), options, 1)
	if err != nil {
		t.Fatal(err)
	}
	solo := env.NewSolo(game, 0)
	state, err := solo.Reset(env.Start{Values: map[string]float64{"distance": 50000, "bearing": 0, "heading": 3}})
	var advisories []int
	for len(advisories) < 5 && err == nil {
		if state, err = solo.Step(env.Action{}); err == nil {
			advisories = append(advisories, state.SystemAction)
		}
	}
	if !slices.Equal(advisories, []int{2, 4, 1, 3, 0}) {
		t.Errorf("advisories %v, error %v, state %+v", advisories, err, state)
	}

	writeAdviser(t, filepath.Join(options.Networks, options.Files[4]), 7, 0)
	refuses("takes 7 numbers")
	options.Files = options.Files[:4]
	refuses("needs 5 names")
}
