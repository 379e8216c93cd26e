package process_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

func pythonExample(t *testing.T, name string, args ...string) process.Config {
	config := process.DefaultConfig()
	config.Dir = filepath.Join(peertest.Root(), "python", "examples", name)
	config.Command = append([]string{peertest.Python(t), name + ".py"}, args...)
	return config
}

// documented saves the first code block in a language from a page of the docs.
func documented(t testing.TB, page, language, file string) process.Config {
	text, err := os.ReadFile(filepath.Join(peertest.Root(), "docs", page))
	must(t, err)
	_, code, _ := strings.Cut(string(text), "```"+language)
	code, _, _ = strings.Cut(code, "```")
	config := process.DefaultConfig()
	config.Dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(config.Dir, file), []byte(code), 0o600))
	return config
}

type tester func(step int, action *env.Action)

// wantFailures plays one episode for each seed from 0, and bounds how many fail.
func (p *table) wantFailures(episodes, least, most int, choose tester) {
	p.t.Helper()
	failed, state := 0, &p.states[0]
	for seed := range int64(episodes) {
		must(p.t, p.reset(seed))
		for step := 0; state.End == env.Running; step++ {
			choose(step, &p.actions[0])
			must(p.t, p.step())
		}
		if margin := p.Spec().MarginIndex(); state.End == env.Lost || (state.Measurements[margin] <= 0) != (len(state.Failures) > 0) {
			p.t.Fatalf("episode %d ended as %+v", seed, state)
		}
		failed += len(state.Failures)
	}
	if failed < least || failed > most {
		p.t.Errorf("%d of %d episodes failed, want %d to %d", failed, episodes, least, most)
	}
}

func always(index int) tester { return func(_ int, action *env.Action) { action.Index = index } }

func (p *table) atRandom() tester {
	random := rand.New(rand.NewPCG(1, 2))
	return func(_ int, action *env.Action) { p.Spec().Actions.Sample(p.states[0].Mask, random, action) }
}

func goLedge(t testing.TB) process.Config {
	config := documented(t, "protocol.md", "go", "main.go")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "ledge.exe", "main.go")
	build.Dir, build.Stderr = config.Dir, t.Output()
	must(t, build.Run())
	config.Command = []string{"./ledge.exe"}
	return config
}

func TestDocumentedGoSystem(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	config := goLedge(t)
	conform(t, config)
	open(t, config, 1).wantFailures(5, 5, 5, always(1))
}

func pythonLedge(t testing.TB) process.Config {
	t.Setenv("PYTHONPATH", filepath.Join(peertest.Root(), "python"))
	config := documented(t, "python.md", "python", "ledge.py")
	config.Command = []string{peertest.Python(t), "ledge.py"}
	return config
}

func TestDocumentedPythonSystem(t *testing.T) {
	open(t, pythonLedge(t), 1).wantFailures(5, 5, 5, always(1))
}

func TestThermostatOverheatsAfterAColdSpell(t *testing.T) {
	config := pythonExample(t, "thermostat")
	conform(t, config)
	game := open(t, config, 1)
	game.wantFailures(20, 0, 0, game.atRandom())
	game.wantFailures(20, 20, 20, func(step int, action *env.Action) {
		if action.Vector = []float64{-10, 1}; step >= 30 {
			action.Vector = []float64{15, 0}
		}
	})
}

func TestCartPoleUnderOurController(t *testing.T) {
	config := pythonExample(t, "cartpole")
	conform(t, config)
	game := open(t, config, 1)
	game.wantFailures(10, 0, 0, game.atRandom())
	game.wantFailures(10, 10, 10, always(2))
}

// The controller is the PPO policy of the RL Baselines3 Zoo.
func TestCartPoleUnderAPretrainedController(t *testing.T) {
	game := open(t, pythonExample(t, "cartpole", "--controller", peertest.ReferenceData(t, "cartpole/ppo_cartpole.onnx")), 1)
	game.wantFailures(10, 0, 0, game.atRandom())
	game.wantFailures(40, 30, 38, always(2))
}

// BenchmarkRoundTrip plays the ledge of the docs on one lane, in Go and through the Python adapter.
func BenchmarkRoundTrip(b *testing.B) {
	for _, system := range []struct {
		name   string
		config func(testing.TB) process.Config
	}{{"go", goLedge}, {"python", pythonLedge}} {
		b.Run(system.name, func(b *testing.B) {
			game := open(b, system.config(b), 1)
			must(b, game.reset(0))
			for b.Loop() {
				// Gusts that alternate never topple the walker, who can be stepped past the horizon.
				game.actions[0].Index ^= 1
				if err := game.step(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
