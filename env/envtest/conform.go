// Package envtest holds the tests that every game must pass, and toy games whose
// values are known.
package envtest

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/conformance"
)

// Conform fails the test unless the games from open keep the contract, keep to what
// they declare, repeat exactly, and have independent lanes.
func Conform(t *testing.T, open func(lanes int) (env.Game, error)) {
	t.Helper()
	report, err := conformance.Check(func() (env.Game, error) { return open(2) }, conformance.Options{Steps: 1000})
	if err != nil {
		t.Fatal(err)
	}
	for _, complaint := range slices.Concat(report.Problems, report.Warnings) {
		t.Error(complaint)
	}
	together, alone := newPlayer(t, open, 3), newPlayer(t, open, 1)
	for step := range 100 {
		together.step()
		alone.step()
		if difference := env.Difference(alone.game.Spec(), &alone.states[0], &together.states[0], 0); difference != "" {
			t.Fatalf("beside other lanes, at step %d, %s", step, difference)
		}
	}
}

// NoAllocation fails the test if steps or resets allocate, apart from the odd
// signature. Every simulator written in Go should pass it.
func NoAllocation(t *testing.T, open func(lanes int) (env.Game, error)) {
	t.Helper()
	// The race detector turns off optimisations that spare allocations.
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return
	}
	const steps, perFailure = 1000, 8
	p := newPlayer(t, open, 2)
	var allocations float64
	// The count is of the whole process, so the runtime may spoil one try.
	for range 2 {
		allocations = testing.AllocsPerRun(1, func() {
			p.failures = 0
			for range steps {
				p.step()
			}
		})
		if int(allocations) <= p.failures*perFailure {
			return
		}
	}
	t.Errorf("%v allocations in %d steps with %d failures", allocations, steps, p.failures)
}

// player plays every lane at random, each from its own generator.
type player struct {
	t          *testing.T
	game       env.Game
	all, ended []int
	randoms    []*env.Random
	starts     []env.Start
	actions    []env.Action
	states     []env.State
	failures   int
}

func newPlayer(t *testing.T, open func(lanes int) (env.Game, error), lanes int) *player {
	game, err := open(lanes)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = game.Close() })
	p := &player{
		t: t, game: game, starts: make([]env.Start, lanes),
		actions: env.NewActions(game.Spec(), lanes), states: env.NewStates(game.Spec(), lanes),
	}
	for lane := range lanes {
		p.all = append(p.all, lane)
		p.randoms = append(p.randoms, env.NewRandom(int64(lane), "player"))
		p.states[lane].End = env.Terminated
	}
	return p
}

func (p *player) step() {
	p.ended = p.ended[:0]
	for lane := range p.states {
		if p.states[lane].End != env.Running {
			p.ended = append(p.ended, lane)
			p.starts[lane].Seed = int64(p.randoms[lane].Int32())
		}
	}
	if err := p.game.Reset(p.ended, p.starts, p.states); err != nil {
		p.t.Fatal(err)
	}
	for lane := range p.states {
		p.game.Spec().Actions.Sample(p.states[lane].Mask, p.randoms[lane].Rand, &p.actions[lane])
	}
	if err := p.game.Step(p.all, p.actions, p.states); err != nil {
		p.t.Fatal(err)
	}
	for lane := range p.states {
		p.failures += len(p.states[lane].Failures)
	}
}
