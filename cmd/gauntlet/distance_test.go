package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/distances"
)

func TestDistancesAgreeAcrossBackends(t *testing.T) {
	activatePeers(t)
	for _, method := range []string{"futures", "pairs"} {
		var errors []float64
		for _, backends := range [][2]string{{"cpu", "libtorch"}, {"libtorch", "cpu"}} {
			path := filepath.Join(t.TempDir(), "distance.safetensors")
			resultOf[any](t, "model", "distance", "learn", "vacuum", "--steps", 2000, "--updates", 30, "--method", method, "--out", path, "--backend", backends[0])
			score := resultOf[distances.Score](t, "model", "distance", "score", path, "--on", "vacuum", "--pairs", 100, "--backend", backends[1])
			errors = append(errors, score.MeanAbsoluteError)
		}
		if math.Abs(errors[0]-errors[1]) > 0.005 {
			t.Errorf("%s: the errors are %v", method, errors)
		}
	}
}
