package scenario_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/scenario"
)

var presetEpisodes = flag.Int("episodes", 0, "measure how often uniform choice exposes each fault of the presets, in this many episodes")

// presetFaults has the failures by which each fault may show.
var presetFaults = map[string]map[string][]string{
	"drone": {"threshold": {"safety"}, "shortcut": {"safety"}, "exposure": {"exposure"}, "obstacle": {"clearance"}, "charger": {"battery"}},
	"cinderella": {
		"full_speed": {"speed"}, "sink_blind": {"speed", "standstill"}, "preference": {"source"},
		"resume_fast": {"speed"}, "watchdog": {"source", "sink"},
	},
	"cluster": {
		"refusal": {"noticed"}, "orphan": {"tasks_kept"}, "activation": {"placement"}, "double_loss": {"tasks_kept"}, "overspend": {"tuned"},
	},
}

func openPreset(name, fault string) func(lanes int) (env.Game, error) {
	config := scenario.DefaultConfig()
	config.Model, config.Fault = name, fault
	return func(lanes int) (env.Game, error) { return scenario.New(config, lanes) }
}

// walker plays episodes of a preset, and fails the test at any error in the model.
type walker struct {
	t    *testing.T
	spec *env.Spec
	solo *env.Solo
}

func newWalker(t *testing.T, name, fault string) *walker {
	game, err := openPreset(name, fault)(1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = game.Close() })
	return &walker{t: t, spec: game.Spec(), solo: env.NewSolo(game, 0)}
}

// walk returns the episode's failure, if any. A share of its choices follows the model's weights.
func (w *walker) walk(seed int, nominal float64) string {
	random := env.NewRandom(int64(seed), "walker")
	state, err := w.solo.Reset(env.Start{})
	for err == nil && state.End == env.Running {
		var action env.Action
		w.spec.Actions.Sample(state.Mask, random.Rand, &action)
		if random.Float64() < nominal {
			total := 0.0
			for i, weight := range state.Probabilities {
				if total += weight; random.Float64()*total < weight {
					action.Index = i
				}
			}
		}
		state, err = w.solo.Step(action)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	if len(state.Failures) == 0 {
		return ""
	}
	return w.spec.Failures[state.Failures[0].Kind].Name
}

func mixture(seed int) float64 { return float64(seed%3) / 2 }

func TestPresetsWithoutFaultsNeverFail(t *testing.T) {
	skipIfShort(t)
	for name, faults := range presetFaults {
		t.Run(name, func(t *testing.T) {
			w := newWalker(t, name, "none")
			for seed := range 600 {
				if failure := w.walk(seed, mixture(seed)); failure != "" {
					t.Fatalf("episode %d failed with %s", seed, failure)
				}
			}
			if got, want := slices.Sorted(slices.Values(w.spec.Mutants)), slices.Sorted(maps.Keys(faults)); !slices.Equal(got, want) {
				t.Errorf("the faults are %v, want %v", got, want)
			}
			equal(t, (&scenario.Config{Model: name, Aim: "model"}).Warnings(), nil)
			envtest.Conform(t, openPreset(name, "none"))
			envtest.NoAllocation(t, openPreset(name, "none"))
		})
	}
}

func TestPresetFaultsAreExposed(t *testing.T) {
	skipIfShort(t)
	for name, faults := range presetFaults {
		for fault, want := range faults {
			t.Run(name+"/"+fault, func(t *testing.T) {
				w, failure := newWalker(t, name, fault), ""
				for seed := 0; seed < 20_000 && failure == ""; seed++ {
					failure = w.walk(seed, mixture(seed))
				}
				if !slices.Contains(want, failure) {
					t.Errorf("it shows as %q, want one of %v", failure, want)
				}
				counts := map[string]int{}
				for seed := range *presetEpisodes {
					counts[w.walk(seed+1, 0)]++
				}
				t.Logf("%s/%s: %d of %d episodes failed: %v", name, fault, *presetEpisodes-counts[""], *presetEpisodes, counts)
			})
		}
	}
}

func TestMisspeltInitialStateIsRefused(t *testing.T) {
	text, _ := configs.Scenario("drone")
	path := filepath.Join(t.TempDir(), "drone.yaml")
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), "init: calm", "init: clam", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := openPreset(path, "")(1); err == nil || !strings.Contains(err.Error(), `machines.air.init: no arc leaves "clam"`) {
		t.Errorf("got %v", err)
	}
}
