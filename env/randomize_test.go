package env_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

// clock reports its age and its latest action. Of its five actions, the second is never legal.
type clock struct{ steps float64 }

func (c *clock) Reset(_ env.Start, out *env.State) error {
	c.steps = -1
	return c.Step(env.Action{}, out)
}

func (c *clock) Step(action env.Action, out *env.State) error {
	c.steps++
	out.Observation[0], out.Observation[1], out.Measurements[0], out.Mask[1] = c.steps, float64(action.Index), c.steps, false
	return nil
}

func disturbedClock(settings env.Randomization) (env.Game, error) {
	return env.WithRandomization(env.Batch(&env.Spec{
		Observation: []env.Field{env.Unbounded("age"), {Name: "action", Max: 4}}, Measurements: []env.Field{env.Unbounded("gap")}, Margin: "gap",
		Actions: env.Actions{Names: strings.Fields("a b c d e"), Features: [][]float64{{0}, {1}, {2}, {3}, {4}}},
	}, &clock{}), settings)
}

func playClock(t *testing.T, settings env.Randomization, seed int64, steps int, choose func(step int) int, see func(step int, state *env.State)) {
	game, err := disturbedClock(settings)
	if err != nil {
		t.Fatal(err)
	}
	solo := env.NewSolo(game, 0)
	var state *env.State
	_, err = solo.Reset(env.Start{Seed: seed})
	for step := 1; step <= steps && err == nil; step++ {
		if state, err = solo.Step(env.Action{Index: choose(step)}); err == nil {
			see(step, state)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestRandomizedGamesConform(t *testing.T) {
	settings := env.Randomization{Noise: env.Span{0, 0.2}, Slip: env.Span{0.1, 0.5}, Delay: env.Range{0, 3}, ActionDelay: env.Range{0, 2}}
	for _, toy := range []func(int) (env.Game, error){envtest.Corridor, envtest.Dial} {
		open := func(lanes int) (env.Game, error) {
			game, _ := toy(lanes)
			return env.WithRandomization(game, settings)
		}
		envtest.Conform(t, open)
		envtest.NoAllocation(t, open)
	}
}

func TestNoiseAndSlipHaveTheirStrengths(t *testing.T) {
	const steps = 10_000
	settings := env.Randomization{Noise: env.Span{0.5, 0.5}, NoiseScale: map[string]float64{"age": 4}, Slip: env.Span{0.3, 0.3}}
	var squares float64
	var carried [5]float64
	playClock(t, settings, 1, steps, func(int) int { return 2 }, func(step int, state *env.State) {
		if age := float64(step); state.Actual.Observation[0] != age || state.Measurements[0] != age || state.Observation[1] != float64(state.Actual.Action.Index) {
			t.Fatalf("step %d lost the truth: %+v", step, state)
		}
		squares += math.Pow(state.Observation[0]-float64(step), 2)
		carried[state.Actual.Action.Index]++
	})
	if deviation := math.Sqrt(squares / steps); math.Abs(deviation-2) > 0.05 {
		t.Errorf("the noise has deviation %v", deviation)
	}
	if carried[2]+carried[3] != steps || math.Abs(carried[3]/steps-0.3) > 0.02 {
		t.Errorf("slips should reach the one legal neighbour, but the actions were %v", carried)
	}
}

func TestEachEpisodeDrawsItsDelays(t *testing.T) {
	choose, delays := func(step int) int { return 2 + step%3 }, map[float64]bool{}
	for seed := range int64(30) {
		own := map[float64]bool{}
		playClock(t, env.Randomization{Delay: env.Range{1, 3}, ActionDelay: env.Range{2, 2}}, seed, 9, choose, func(step int, state *env.State) {
			if got, want := state.Actual.Action.Index, choose(max(step-2, 1)); got != want {
				t.Fatalf("step %d carried out %d, not %d", step, got, want)
			}
			if delay := float64(step) - state.Observation[0]; step >= 3 {
				own[delay], delays[delay] = true, true
			}
		})
		if len(own) != 1 {
			t.Errorf("one episode had the delays %v", own)
		}
	}
	if len(delays) != 3 || !delays[1] || !delays[3] {
		t.Errorf("the delays were %v", delays)
	}
}

func TestBadRandomization(t *testing.T) {
	for want, settings := range map[string]env.Randomization{
		`"age" has none`:          {Noise: env.Span{0, 1}},
		`did you mean "age"`:      {Noise: env.Span{0, 1}, NoiseScale: map[string]float64{"aeg": 1}},
		"slip: runs from 0.5":     {Slip: env.Span{0.5, 0}},
		"noise: must be above 0":  {NoiseWhole: true},
		"delay.1: must be at mos": {Delay: env.Range{0, 101}},
	} {
		if _, err := disturbedClock(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
