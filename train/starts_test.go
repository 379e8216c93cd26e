package train_test

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// pits are cubes of side 0.02 in the unit cube, so 8 in a million uniform starts lie in each.
var pits = [][3]float64{{0.2, 0.3, 0.8}, {0.7, 0.8, 0.3}, {0.8, 0.2, 0.6}, {0.3, 0.7, 0.2}}

// field fails after three steps if it began in a pit. It cannot begin with x above 0.9.
type field struct {
	gap        float64
	pit, steps int
}

func newField(lanes int) env.Game {
	spec := &env.Spec{
		Name: "field", Horizon: 3, Observation: []env.Field{{Name: "steps", Max: 3}}, Measurements: []env.Field{env.Unbounded("gap")}, Margin: "gap",
		Actions: env.Actions{Names: []string{"a", "b"}}, Failures: []env.FailureKind{{Name: "pit", Risk: 1}},
	}
	for _, name := range []string{"x", "y", "z"} {
		spec.Start = append(spec.Start, env.StartField{Name: name, Max: 1, Controllable: true})
	}
	return env.Copies(spec, lanes, func() env.Lane { return &field{} })
}

func (f *field) Reset(start env.Start, out *env.State) error {
	v := start.Values
	if v["x"] > 0.9 {
		return env.ErrBadStart
	}
	*f = field{gap: 1}
	for i, p := range pits {
		if gap := max(math.Abs(v["x"]-p[0]), math.Abs(v["y"]-p[1]), math.Abs(v["z"]-p[2])) - 0.01; gap < f.gap {
			f.gap, f.pit = gap, i
		}
	}
	out.Observation[0], out.Measurements[0] = 0, f.gap
	return nil
}

func (f *field) Step(_ env.Action, out *env.State) error {
	f.steps++
	out.Observation[0], out.Measurements[0] = float64(f.steps), f.gap
	if f.steps == 3 {
		if out.End = env.Terminated; f.gap <= 0 {
			out.Fail(0, fmt.Sprint(f.pit))
		}
	}
	return nil
}

type startLog []env.Start

func (l *startLog) Episode(e *train.Episode) error { *l = append(*l, e.Start); return nil }
func (*startLog) Metrics(train.Metrics) error      { return nil }

type maker func(agent.Setup) (agent.Agent, error)

func plain(setup agent.Setup) (agent.Agent, error) { return agent.NewRandom(setup), nil }
func fuzzing(setup agent.Setup) (agent.Agent, error) {
	return agent.NewFuzzer(agent.DefaultFuzzerConfig(), setup)
}

func startLoop(t *testing.T, config agent.StartConfig, newTester maker, lanes int, seed, steps int64) (*train.Loop, *startLog) {
	t.Helper()
	game, log := newField(lanes), &startLog{}
	starts, err := config.Starts(game.Spec())
	if err != nil {
		t.Fatal(err)
	}
	setup, starter := agent.Setup{Spec: game.Spec(), Lanes: lanes, Seed: seed}, agent.NewStarter(starts)
	if config.By == agent.ByTester {
		setup.Starts = starts
		starter = agent.NewLearningStarter(setup)
	}
	tester, err := newTester(setup)
	if err != nil {
		t.Fatal(err)
	}
	return train.NewLoop(game, tester, train.Options{Seed: seed, Steps: steps, Starter: starter, Recorder: log}), log
}

func finish(t *testing.T, loop *train.Loop) train.Tally {
	t.Helper()
	if err := loop.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return loop.Tally()
}

func TestLearnedStartsFindThePits(t *testing.T) {
	found := map[string]int64{}
	for seed := int64(1); seed <= 10; seed++ {
		for _, by := range []string{agent.ByTester, agent.ByUniform} {
			loop, _ := startLoop(t, agent.StartConfig{By: by}, plain, 1, seed, 15_000)
			found[by] += finish(t, loop).DistinctFailures
		}
	}
	t.Log("pits found of 40:", found)
	if found[agent.ByTester] < 36 || found[agent.ByUniform] > 6 {
		t.Errorf("found %v; uniform starts should find about 2", found)
	}
}

func TestFrozenStartsKeepFailing(t *testing.T) {
	loop, _ := startLoop(t, agent.DefaultStartConfig(), plain, 1, 1, 15_000)
	finish(t, loop)
	game := newField(1)
	file, _ := policy.Marshal(policy.NewRandom(game.Spec()))
	file, _ = policy.WithStarts(file, loop.Starter().Frozen())
	starts, err := policy.StartsOf(file)
	if err != nil {
		t.Fatal(err)
	}
	options := train.Options{Purpose: env.Evaluation, Episodes: 200, Starter: agent.NewStarter(starts)}
	if tally := finish(t, train.NewLoop(game, agent.NewRandom(agent.Setup{Spec: game.Spec()}), options)); tally.Failures < 100 || tally.DistinctFailures < 3 {
		t.Errorf("%d of 200 episodes failed, in %d pits", tally.Failures, tally.DistinctFailures)
	}
}

func TestStartsKeepToTheConfig(t *testing.T) {
	config := agent.StartConfig{
		By: agent.ByTester, Ranges: map[string]setting.Span{"x": {0.6, 1}}, Whole: []string{"y"},
		Among: []map[string]float64{{"z": 0.25}, {"z": 0.5}},
	}
	loop, log := startLoop(t, config, fuzzing, 3, 1, 3000)
	if finish(t, loop).RefusedStarts == 0 {
		t.Error("no start was refused")
	}
	seen := map[[2]float64]bool{}
	for _, start := range *log {
		if x := start.Values["x"]; x < 0.6 || x > 0.9 {
			t.Fatalf("an episode began with %v", start.Values)
		}
		seen[[2]float64{start.Values["y"], start.Values["z"]}] = true
	}
	if want := map[[2]float64]bool{{0, 0.25}: true, {1, 0.25}: true, {0, 0.5}: true, {1, 0.5}: true}; !reflect.DeepEqual(seen, want) {
		t.Errorf("y and z were %v", seen)
	}
}

func TestImpossibleStartsEndTheRun(t *testing.T) {
	loop, _ := startLoop(t, agent.StartConfig{By: agent.ByTester, Fix: map[string]float64{"x": 1}}, plain, 2, 1, 100)
	if err := loop.Run(t.Context()); !errors.Is(err, env.ErrBadStart) {
		t.Errorf("got %v", err)
	}
}

func TestSearchesRepeatAStartWithItsSeed(t *testing.T) {
	for name, c := range map[string]struct {
		newTester maker
		varies    bool
	}{
		"mcts":   {func(s agent.Setup) (agent.Agent, error) { return agent.NewMCTS(agent.DefaultMCTSConfig(), s) }, false},
		"fuzzer": {fuzzing, true},
	} {
		loop, log := startLoop(t, agent.DefaultStartConfig(), c.newTester, 1, 1, 1500)
		finish(t, loop)
		first, same, varied := map[int64]map[string]float64{}, 0, 0
		for _, start := range *log {
			if values, known := first[start.Seed]; !known {
				first[start.Seed] = start.Values
			} else if reflect.DeepEqual(values, start.Values) {
				same++
			} else {
				varied++
			}
		}
		if same == 0 || (varied > 0) != c.varies {
			t.Errorf("%s repeated %d starts and varied %d", name, same, varied)
		}
	}
}

func TestChosenStartsResumeExactly(t *testing.T) {
	config, path := agent.DefaultStartConfig(), filepath.Join(t.TempDir(), "state")
	whole, want := startLoop(t, config, fuzzing, 2, 1, 6000)
	finish(t, whole)
	first, before := startLoop(t, config, fuzzing, 2, 1, 2002)
	finish(t, first)
	second, after := startLoop(t, config, fuzzing, 2, 1, 6000)
	if err := errors.Join(train.WriteCheckpoint(path, first), train.ReadCheckpoint(path, second), second.Rejoin(0)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(finish(t, second), whole.Tally()) || !reflect.DeepEqual(append(*before, *after...), *want) {
		t.Error("the resumed run went otherwise")
	}
	if !reflect.DeepEqual(second.Starter().Frozen(), whole.Starter().Frozen()) {
		t.Error("the resumed run learned other starts")
	}
}
