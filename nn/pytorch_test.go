package nn_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

type problem struct {
	shape     nn.Shape
	loss      nn.Loss
	optimizer nn.Optimizer
}

const problemRows, problemSteps = 19, 20

func (p problem) start(t *testing.T, kernel string) (nn.Backend, *nntest.Regression) {
	network := randomNetwork(newBackend(t, kernel), p.shape)
	return network.Backend(), nntest.NewRegression(network, problemRows, p.optimizer, p.loss)
}

type outcome struct{ Losses, Gradient, Parameters, Mean []float32 }

func TestTrainingMatchesPyTorch(t *testing.T) {
	var problems []problem
	for _, dueling := range []bool{false, true} {
		for _, loss := range []nn.Loss{nn.SquaredError, nn.Huber} {
			for _, limit := range []float64{0, 0.05} {
				shape := nn.Shape{Inputs: 5, Hidden: []int{70, 21}, Outputs: 3, Dueling: dueling}
				problems = append(problems, problem{shape, loss, nn.Optimizer{LearningRate: 3e-3, MaxGradientNorm: limit}})
			}
		}
	}
	for i, want := range trainWithPyTorch(t, problems) {
		for _, kernel := range cpu.Kernels() {
			t.Run(fmt.Sprintf("%s/%v", kernel, problems[i]), func(t *testing.T) {
				backend, r := problems[i].start(t, kernel)
				r.Differentiate()
				nntest.Near(t, "gradient", r.Trainer.Gradient(), want.Gradient, 1e-6)
				var losses []float32
				for range problemSteps {
					r.Update()
					losses = append(losses, nntest.Values(backend, r.Value)...)
				}
				state := r.Trainer.State()
				nntest.Near(t, "losses", losses, want.Losses, 1e-5)
				nntest.Near(t, "mean", state.Mean, want.Mean, 1e-6)
				nntest.Near(t, "parameters", state.Parameters, want.Parameters, 2e-5)
			})
		}
	}
}

func trainWithPyTorch(t *testing.T, problems []problem) []outcome {
	var descriptions []map[string]any
	for _, p := range problems {
		backend, r := p.start(t, "")
		widths := []int{p.shape.Inputs}
		for _, layer := range p.shape.Layers() {
			widths = append(widths, layer.Outputs)
		}
		descriptions = append(descriptions, map[string]any{
			"widths": widths, "dueling": p.shape.Dueling, "huber": p.loss == nn.Huber, "steps": problemSteps,
			"learning_rate": p.optimizer.LearningRate, "max_gradient_norm": p.optimizer.MaxGradientNorm,
			"parameters": r.Trainer.State().Parameters, "input": nntest.Values(backend, r.Input),
			"target": nntest.Values(backend, r.Target), "weight": nntest.Values(backend, r.Weight),
		})
	}
	text, err := json.Marshal(descriptions)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "problems.json")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	var outcomes []outcome
	err = json.Unmarshal(peertest.RunPython(t, "testdata/train.py", path), &outcomes)
	if err != nil || len(outcomes) != len(problems) {
		t.Fatalf("got %d outcomes for %d problems: %v", len(outcomes), len(problems), err)
	}
	return outcomes
}
