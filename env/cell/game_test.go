package cell

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

var cleanSteps = flag.Int("clean-steps", 10_000, "random steps for each sound plant")

func soundPlants() map[string]configurable {
	plants := map[string]configurable{}
	for _, mechanism := range mechanisms {
		for layout := 1; layout <= 7; layout++ {
			plants[fmt.Sprint(mechanism, " layout ", layout)] = cellWith(func(c *Config) { c.Mechanism, c.Published = mechanism, &layout })
		}
		for _, robots := range []int{4, 12, 20, 48} {
			plants[fmt.Sprint(mechanism, " ", robots, " robots")] = cellWith(func(c *Config) {
				c.Mechanism, c.Generate = mechanism, &Generator{Robots: robots, Seed: 1}
			})
		}
		plants[mechanism+" islands"] = cellWith(func(c *Config) {
			c.Mechanism, c.Repair, c.Layout = mechanism, "all", abbreviated("PDC", "PD DC PDC P DC", "01; 34")
		})
		plants[mechanism+" pills"] = pillsWith(func(c *PillsConfig) { c.Mechanism = mechanism })
	}
	return plants
}

func TestSoundPlantsNeverFail(t *testing.T) {
	for name, config := range soundPlants() {
		b, reconfigurations := newBench(t, config), 0
		for _, waits := range []int{0, 6} {
			b.wander(1, *cleanSteps/2, waits, func() {
				if len(b.state.Failures) > 0 {
					t.Fatalf("%s: %s", name, b.verdict())
				}
				reconfigurations += int(numeric.Truth(b.passed("reconfigured")))
			})
		}
		if reconfigurations == 0 {
			t.Errorf("%s never reconfigured", name)
		}
	}
}

func TestConformance(t *testing.T) {
	for name, config := range map[string]configurable{
		"sound":     cellWith(func(*Config) {}),
		"bugs":      cellWith(func(c *Config) { c.Bugs, c.Mutants = []string{"F1", "F6"}, []string{"lost-assignment r1"} }),
		"stillborn": cellWith(func(c *Config) { c.Bugs = []string{"F4"} }),
		"large":     cellWith(func(c *Config) { c.Mechanism, c.Generate = "coalition", &Generator{Robots: 15} }),
		"pills":     pillsWith(func(c *PillsConfig) { c.Mechanism = "coalition" }),
	} {
		t.Run(name, func(t *testing.T) {
			game := func(lanes int) (env.Game, error) { return open(config, lanes) }
			envtest.Conform(t, game)
			envtest.NoAllocation(t, game)
		})
	}
}

func TestSnapshotsHoldWorkpiecesStockAndPauses(t *testing.T) {
	config := pillsWith(func(c *PillsConfig) { c.Mechanism = "coalition" })
	original, copied := newBench(t, config), newBench(t, config)
	original.wander(2, 3000, 4, func() {
		snapshot, _ := original.Snapshot()
		if copied.Restore(snapshot[:len(snapshot)-1]) == nil || copied.Restore(snapshot) != nil {
			t.Fatal("only the whole snapshot must be accepted")
		}
		if original.state.End != env.Running {
			return
		}
		original.step(0)
		copied.step(0)
		if difference := env.Difference(original.spec, original.state, copied.state, 0); difference != "" {
			t.Fatal(difference)
		}
	})
}

func TestGuards(t *testing.T) {
	b := newBench(t, cellWith(func(*Config) {}))
	legal := func(name string) bool { return b.state.Mask[slices.Index(b.spec.Actions.Names, name)] }
	if !legal("fail r1") || legal("repair r1") || slices.Contains(b.spec.Actions.Names, "repair c0") {
		t.Error("a sound robot can fail but not be repaired, and a cart is never repaired")
	}
	if b.play("fail r1"); legal("fail r1") || !legal("repair r1") {
		t.Error("a dead robot can be repaired but not fail")
	}
	if b.Step(env.Action{Index: slices.Index(b.spec.Actions.Names, "fail r1")}, b.state) == nil {
		t.Error("a masked action was carried out")
	}
}

func BenchmarkRandomFaults(b *testing.B) {
	plants := soundPlants()
	for _, name := range []string{"central layout 1", "coalition layout 1", "central 20 robots", "coalition 20 robots", "central pills"} {
		b.Run(name, func(b *testing.B) {
			plant := newBench(b, plants[name])
			b.ReportAllocs()
			b.ResetTimer()
			plant.wander(1, b.N, 0, func() {})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
