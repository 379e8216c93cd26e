package agent_test

import (
	"bytes"
	"math"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// glide fails if it is within 1 of the mark after 20 steps of at most 1. Only one start in ten
// is near enough, and an episode cannot end sooner.
type glide struct{ off, left float64 }

func glides(actions env.Actions) opener {
	spec := &env.Spec{
		Name: "glide", Observation: []env.Field{env.Unbounded("off"), env.Unbounded("left")}, Actions: actions,
		Measurements: []env.Field{env.Unbounded("gap")}, Margin: "gap", Failures: []env.FailureKind{{Name: "hit", Risk: 1}},
	}
	return func(lanes int) (env.Game, error) {
		return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &glide{} }), 20), nil
	}
}

func (g *glide) Reset(start env.Start, out *env.State) error {
	g.off, g.left = 10+float64(start.Seed%110), 20
	g.report(out)
	return nil
}

func (g *glide) Step(action env.Action, out *env.State) error {
	if g.off, g.left = g.off+float64(action.Index), g.left-1; len(action.Vector) == 0 {
		g.off--
	} else {
		g.off += action.Vector[0]
	}
	if g.report(out); g.left == 0 {
		if out.End = env.Terminated; math.Abs(g.off) <= 1 {
			out.Fail(0, "")
		}
	}
	return nil
}

func (g *glide) report(out *env.State) {
	out.Observation[0], out.Observation[1], out.Measurements[0] = g.off, g.left, math.Abs(g.off)-1+g.left/20
}

var (
	steering = map[string]env.Actions{
		"finite": {Names: []string{"down", "level", "up"}},
		"real":   {Box: []env.Field{{Name: "climb", Min: -1, Max: 1}}},
	}
	thrifty = auto(func(c *agent.AutoConfig) { c.ThriftAfter, c.FreshStarts = 300, true })
)

func TestLongRunsBeatPlayingEveryStartPerfectly(t *testing.T) {
	peertest.Long(t)
	const steps, perfect = 150_000, 150_000 / 20 * 12 / 110
	for name, actions := range steering {
		tally, tester := played(t, glides(actions), thrifty, steps)
		if updates := tester.Progress().Updates; tally.Failures < 3*perfect/2 || updates > steps/20 {
			t.Errorf("%s: %d failures, and %d updates of the model", name, tally.Failures, updates)
		}
		t.Log(tally.Failures, tester.Progress().Updates)
	}
}

func TestCostlyPlayersPlayOnWhileTheyFindMuch(t *testing.T) {
	open := ledges(walks["stepwise"])
	early, earlyTester := played(t, open, auto(func(c *agent.AutoConfig) { c.ThriftAfter = 1200 }), 2000)
	never, neverTester := played(t, open, learners["auto"], 2000)
	if early.DistinctFailures != never.DistinctFailures || earlyTester.Progress() != neverTester.Progress() {
		t.Errorf("%+v, and without thrift %+v", early, never)
	}
}

func TestAThriftyRunResumesExactly(t *testing.T) {
	const steps = 20_000
	open, path := glides(steering["finite"]), filepath.Join(t.TempDir(), "checkpoint")
	whole, wholeTester := played(t, open, thrifty, steps)
	loop, tester := newLoop(open, thrifty, steps)
	for _, stop := range []int64{200, 700, 9001, steps} {
		for loop.Tally().Steps < stop {
			if err := loop.Round(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if err := train.WriteCheckpoint(path, loop); err != nil {
			t.Fatal(err)
		}
		loop, tester = newLoop(open, thrifty, steps)
		if err := train.ReadCheckpoint(path, loop); err != nil {
			t.Fatal(err)
		}
		if err := loop.Rejoin(0); err != nil {
			t.Fatal(err)
		}
	}
	got := loop.Tally()
	if got.Abandoned == 0 || got.Abandoned != whole.Abandoned || got.Failures != whole.Failures ||
		!bytes.Equal(must(policy.Marshal(tester.Policy())), must(policy.Marshal(wholeTester.Policy()))) {
		t.Errorf("%+v, and in one go %+v", got, whole)
	}
}
