package cell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

func TestEachBugHasACase(t *testing.T) {
	for _, c := range []struct {
		bug     string
		actions []string
		want    string
	}{
		{"F1", []string{"fail c0"}, "crash: in compute: no cart serves a trip of the solution"},
		{"F2", []string{"fail c2"}, "compute: none found: I/O consistency (dead cart)"},
		{"F4", []string{"wait"}, "distribute: installed differs: a role has other conditions"},
		{"F5", []string{"fail r0 drill", "fail r1", "fail c0 route 0-2"}, "compute: none found: I/O consistency (blocked route)"},
		{"F6", []string{"fail c0"}, "detect: missed: I/O consistency (dead cart)"},
		{"F7", []string{"fail c0"}, "distribute: installed differs: a role is with another agent"},
		{"P1", append(waits(25), "drain a2 red"), "compute: invalid result: capability consistency (blue)"},
		{"P2", []string{"fail b2>a3", "order night"}, "compute: invalid result: I/O consistency (no such route)"},
	} {
		for _, mechanism := range mechanisms {
			for _, view := range []corridor.View{corridor.GrayBox, corridor.BlackBox} {
				plant := func(bugs ...string) *bench {
					settings := defaultSettings()
					settings.Mechanism, settings.View = mechanism, view
					if c.bug[0] == 'P' {
						return newBench(t, pillsWith(func(c *PillsConfig) { c.Bugs, c.Settings = bugs, settings }))
					}
					return newBench(t, &Config{Bugs: bugs, Settings: settings})
				}
				if got := plant().play(c.actions...); got != "" {
					t.Errorf("%s, without %s: %s", mechanism, c.bug, got)
				}
				faulty, got := plant(c.bug), ""
				for i := 0; got == "" && i < len(c.actions); i++ {
					got = faulty.play(c.actions[i])
				}
				if got != c.want {
					t.Errorf("%s, %s box, %s: got %q", mechanism, view, c.bug, got)
				}
			}
		}
	}
}

func TestUnsolvableStatesAreNoFailure(t *testing.T) {
	for _, bugs := range [][]string{nil, {"F1", "F2", "F5", "F6", "F7"}} {
		b := newBench(t, cellWith(func(c *Config) { c.Bugs = bugs }))
		if got := b.play("fail transport of r2"); got != env.Unsolvable || b.state.End != env.Terminated {
			t.Errorf("with bugs %v, got %q", bugs, got)
		}
	}
}

func TestMutantsAloneAndInPairs(t *testing.T) {
	const missed = "detect: missed: "
	for _, c := range []struct{ mutants, action, want string }{
		{"lost-request r0", "fail r0 drill", missed + "capability consistency (drill)"},
		{"needless-request r1", "fail r1 drill", "detect: needless"},
		{"lost-assignment r1", "fail r0 drill", "distribute: installed differs: a role is missing"},
		// Both ends of a route notice that its cart is dead, so these fail only together.
		{"lost-request r0", "fail c0", ""},
		{"lost-request r1", "fail c0", ""},
		{"lost-request r0,lost-request r1", "fail c0", missed + "I/O consistency (dead cart)"},
		// And these mask each other.
		{"needless-request r1,lost-request r1", "fail r1 drill", ""},
	} {
		for _, mechanism := range mechanisms {
			b := newBench(t, cellWith(func(config *Config) {
				config.Mechanism, config.Mutants = mechanism, strings.Split(c.mutants, ",")
				config.Layout = abbreviated("PDC", "PD DC", "01; 01")
			}))
			if got := b.play(c.action); got != c.want {
				t.Errorf("%s with %s: got %q", mechanism, c.mutants, got)
			}
		}
	}
}

// Covering labels can stand in for running mutants only if this holds.
func TestAMutantActsOnlyWhereItsLabelIsPassed(t *testing.T) {
	for _, mechanism := range mechanisms {
		original, killed := newBench(t, cellWith(func(c *Config) { c.Mechanism = mechanism })), 0
		for _, name := range original.mutantNames() {
			mutant := newBench(t, cellWith(func(c *Config) { c.Mechanism, c.Mutants = mechanism, []string{name} }))
			random, kills := env.NewRandom(1, name), 0
			for range 300 {
				original.reset()
				mutant.reset()
				for !original.passed(name) && original.state.End == env.Running {
					var action env.Action
					original.spec.Actions.Sample(original.state.Mask, random.Rand, &action)
					original.step(action.Index)
					mutant.step(action.Index)
					if difference := env.Difference(original.spec, original.state, mutant.state, 0); difference != "" && !original.passed(name) {
						t.Fatalf("%s, %s: %s", mechanism, name, difference)
					}
					kills += len(mutant.state.Failures)
				}
			}
			killed += min(kills, 1)
		}
		// A cart never notices anything alone, and nor does r3, whose one tool is a spare.
		if killed < 17 {
			t.Errorf("%s: only %d of 21 mutants were killed", mechanism, killed)
		}
	}
}

func TestCoalitionLeavesOutsidersAtWork(t *testing.T) {
	for mechanism, want := range map[string]int{"central": 11, "coalition": 5} {
		b := newBench(t, cellWith(func(c *Config) {
			c.Mechanism, c.Layout = mechanism, abbreviated("PDITC", "P D I T TC C", "01; 12; 23; 34; 45")
		}))
		b.play(append(waits(30), "fail r3 tighten")...)
		involved := b.mechanism.involved.size()
		before := slices.Clone(b.world.pieces)
		b.play("wait")
		if moved := !slices.Equal(before, b.world.pieces); involved != want || moved != (mechanism == "coalition") {
			t.Errorf("%s involved %d agents; workpieces moved: %v", mechanism, involved, moved)
		}
	}
}

func TestWorkpiecesFollowTheRoles(t *testing.T) {
	b := newBench(t, cellWith(func(c *Config) { referenceCell(c); c.Workpieces = 1 }))
	var way []string
	for b.play("wait"); !b.passed("finished"); b.play("wait") {
		way = append(way, b.agents[b.world.pieces[0].at])
	}
	if got := strings.Join(slices.Compact(way), " "); got != "r0 c0 r3 c1 r2 c1 r3 c0 r0 c0 r1 c0 r0 c0 r3 c1 r2 c1 r3" {
		t.Errorf("the workpiece went by %s", got)
	}
}

func TestProductionGoesOnAfterAReconfiguration(t *testing.T) {
	for _, mechanism := range mechanisms {
		b := newBench(t, cellWith(func(c *Config) { c.Mechanism = mechanism }))
		b.play(append(waits(20), "fail c0")...)
		finished := 0
		for range 120 {
			b.play("wait")
			finished += int(numeric.Truth(b.passed("finished")))
		}
		// Six steps a workpiece, and one step at a time, allow for 20.
		if finished < 15 || finished > 23 {
			t.Errorf("%s finished %d workpieces", mechanism, finished)
		}
	}
}

func TestPillsUseUpStockAndFinishOrders(t *testing.T) {
	b := newBench(t, pillsWith(func(*PillsConfig) {}))
	seen := func(name string) float64 { return b.state.Observation[env.FieldIndex(b.spec.Observation, name)] }
	b.play(waits(30)...)
	if got := fmt.Sprint(seen("stock: a1 blue"), seen("in use: a1 blue"), seen("in use: b1 blue")); got != "1 0 1" {
		t.Errorf("after three portions of 3 from 10 units, the stock and the use of both dispensers are %s", got)
	}
	if b.play("order strong", "refill a1 blue"); seen("ordered: strong") != 1 || seen("stock: a1 blue") != 10 {
		t.Error("the order or the refill had no effect")
	}
	if b.play(waits(70)...); seen("ordered: strong") != 0 {
		t.Error("the order was never finished")
	}
	if got := b.play("fail a3>b1", "order night"); got != env.Unsolvable {
		t.Errorf("without the belt back, yellow cannot come before blue; got %q", got)
	}
}

func TestCoalitionsKeepFewerAgentsFromWork(t *testing.T) {
	all, err := cellWith(func(c *Config) { c.Generate = &Generator{Robots: 10, Seed: 1} }).Contenders()
	if err != nil {
		t.Fatal(err)
	}
	var rated []corridor.Metrics
	for _, contender := range all {
		var meter corridor.Meter
		if err := contender.Run(1, 3000, &meter); err != nil {
			t.Fatal(err)
		}
		rated = append(rated, corridor.Rate(0.5, meter))
	}
	central, coalition := rated[0], rated[1]
	if central.Involved != 17 || coalition.Involved >= 17 || central.Time >= coalition.Time || central.Quality < 0.5 || central.Quality >= 1 {
		t.Errorf("central has %+v and coalition %+v", central, coalition)
	}
}
