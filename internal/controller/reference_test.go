package controller

import (
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

const acasFile = "acas-xu/ACASXU_run2a_1_1_batch_2000.onnx"

func TestWeightsOnTheLeftBecomeOneStepALayer(t *testing.T) {
	network, err := Load(peertest.ReferenceData(t, acasFile), "")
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

func BenchmarkRun(b *testing.B) {
	for name, file := range map[string]string{"acas": acasFile, "cartpole": "cartpole/ppo_cartpole.onnx"} {
		b.Run(name, func(b *testing.B) {
			network, err := Load(peertest.ReferenceData(b, file), "")
			if err != nil {
				b.Fatal(err)
			}
			runner, input := network.NewRunner(), []float64{-0.2, 0.1, -0.4, 0, 0.1}
			for b.Loop() {
				runner.Run(input)
			}
		})
	}
}
