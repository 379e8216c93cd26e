package controller

import (
	"math"
	"os"
	"path/filepath"
	"testing"
)

func reference(t testing.TB, name string) string {
	folder := os.Getenv("GAUNTLET_REFERENCE_DATA")
	if folder == "" {
		t.Skip("GAUNTLET_REFERENCE_DATA is not set")
	}
	return filepath.Join(folder, name)
}

const acasFile = "acas-xu/ACASXU_run2a_1_1_batch_2000.onnx"

func TestWeightsOnTheLeftBecomeOneStepALayer(t *testing.T) {
	network, err := Load(reference(t, acasFile), "")
	if err != nil {
		t.Fatal(err)
	}
	got := network.NewRunner().Run([]float64{-0.2, 0.1, -0.4, 0, 0.1})
	for i, want := range []float64{0.021771, 0.052959, 0.011542, 0.058918, 0.000664} {
		if math.Abs(float64(got[i])-want) > 1e-6 || len(network.steps) != 7 {
			t.Fatalf("got %v in %d steps", got, len(network.steps))
		}
	}
}
