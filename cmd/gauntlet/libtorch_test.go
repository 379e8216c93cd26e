package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/selftest"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

// activatePeers makes the peers' Python the active one, in which libtorch is then found.
func activatePeers(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(peertest.Python(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestEveryLearnerRunsOnLibtorchAndResumesAnywhere(t *testing.T) {
	activatePeers(t)
	learners := []string{
		"{kind: dqn, hidden: [16], batch: 8, warmup: 20, candidates: 4, train_every: 3}",
		"{kind: dfp, hidden: [16], batch: 8, warmup: 20, train_every: 3}",
		"{kind: ppo, hidden: [16], rollout: 64}",
	}
	for system, auto := range map[string]string{"vacuum": "{kind: auto, model: {hidden: [16], updates: 1}}", "cartpole": "auto"} {
		for _, tester := range append(learners, auto) {
			t.Run(system+"/"+tester, func(t *testing.T) {
				const stretch = 300
				dir, updates := t.TempDir(), int64(0)
				command := []any{"train", writeConfig(t, fmt.Sprintf("system: {kind: %s, lanes: 3}\ntester: %s\nthreads: 1", system, tester)), "--out", dir}
				for i, backend := range []string{"libtorch", "cpu", "libtorch"} {
					s := summaryOf(t, append(command, "--backend", backend, "--steps", stretch*(i+1))...)
					if s.Backend != backend || s.Steps != int64(stretch*(i+1)) || s.Updates <= updates {
						t.Fatalf("after %d updates, on %s: %+v", updates, backend, s)
					}
					// A checkpoint that is loaded and saved by the other back end keeps every bit.
					command, updates = []any{"train", "--resume", dir}, s.Updates
					if moved := summaryOf(t, append(command, "--backend", []string{"cpu", "libtorch"}[i%2])...); moved.WeightsSHA256 != s.WeightsSHA256 {
						t.Errorf("the weights changed on their way from %s", backend)
					}
				}
				if judged := summaryOf(t, "eval", dir, "--episodes", 2, "--backend", "libtorch"); judged.Backend != "libtorch" || judged.Episodes != 2 {
					t.Errorf("%+v", judged)
				}
			})
		}
	}
}

// With random actions both back ends see the same steps, so only rounding parts their weights.
func TestLearnersAgreeAcrossBackends(t *testing.T) {
	activatePeers(t)
	kernels, err := cpu.New(cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tester := range []string{"dqn, priority: 0", "dqn, priority: 0, head: per_action", "dfp"} {
		config := writeConfig(t, "system: vacuum\nthreads: 1\nsteps: 120\ntester: {kind: "+tester+", hidden: [32], warmup: 100, exploration: {from: 1, to: 1}}")
		var weights [2][]float32
		for i, backend := range []string{"cpu", "libtorch"} {
			weights[i] = weightsOf(t, summaryOf(t, "train", config, "--backend", backend, "--out", t.TempDir()).Out, kernels)
		}
		for i := range weights[0] {
			if near := math.Abs(float64(weights[0][i]-weights[1][i])) < 1e-4; !near {
				t.Fatalf("%s: weight %d is %v and %v", tester, i, weights[0][i], weights[1][i])
			}
		}
	}
}

func weightsOf(t *testing.T, dir string, backend nn.Backend) []float32 {
	file, err := os.ReadFile(filepath.Join(dir, "policy.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	frozen, err := policy.Unmarshal(file, backend)
	if err != nil {
		t.Fatal(err)
	}
	if futures, ok := frozen.(*policy.Futures); ok {
		return futures.Network.Parameters()
	}
	return frozen.(policy.Values).Network.Parameters()
}

func TestLibtorchResumesExactlyAndServesRunsSideBySide(t *testing.T) {
	activatePeers(t)
	config := writeConfig(t, "system: {kind: vacuum, lanes: 4}\ntester: {kind: dfp, hidden: [16]}\nbackend: libtorch\nthreads: 1\nsteps: 200")
	compared, alone := t.TempDir(), t.TempDir()
	resultOf[comparison.Result](t, "compare", config, "--seeds", 2, "--jobs", 4, "--out", compared)
	summaryOf(t, "train", config, "--steps", 100, "--out", alone)
	want := summaryOf(t, "train", "--resume", alone, "--steps", 200).WeightsSHA256
	plan, err := comparison.ReadPlan(compared)
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range plan.Tasks() {
		if text, _ := os.ReadFile(filepath.Join(compared, task.Dir, "summary.json")); strings.Contains(string(text), want) {
			return
		}
	}
	t.Error("no run of the comparison reached the weights of the resumed one")
}

func TestAMissingDeviceGivesNoVerdictAndNoFolder(t *testing.T) {
	activatePeers(t)
	dir := filepath.Join(t.TempDir(), "run")
	for _, command := range [][]string{{"train", "vacuum", "--out", dir}, {"compare", "vacuum", "--out", dir}, {"selftest"}} {
		var stderr strings.Builder
		args := append(append([]string{"gauntlet"}, command...), "--backend", "libtorch", "--device", "cuda:99")
		code := execute(t.Context(), args, t.Output(), &stderr)
		if _, err := os.Stat(dir); code != exitNoVerdict || err == nil || !strings.Contains(strings.ToLower(stderr.String()), "cuda") {
			t.Errorf("%s: exit code %d, folder %v: %s", command[0], code, err, stderr.String())
		}
	}
}

func TestSelftestOfLibtorch(t *testing.T) {
	activatePeers(t)
	r := resultOf[selftest.Result](t, "selftest", "--backend", "libtorch", "--device", "cpu", "--threads", 1, "--quick")
	if !r.OK || len(r.Checks) != 3 || r.PyTorch == nil || len(r.Sweep) == 0 ||
		min(r.Steps[0].CPU, r.Steps[0].Libtorch, r.Steps[0].Eager, r.Steps[0].Fused, r.Wide.CPU, r.Wide.Libtorch) <= 0 {
		t.Errorf("%+v", r)
	}
}
