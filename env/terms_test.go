package env_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

func onTerms(open func(int) (env.Game, error), terms env.Terms) func(int) (env.Game, error) {
	return func(lanes int) (env.Game, error) {
		game, _ := open(lanes)
		return env.WithTerms(game, terms, "gap")
	}
}

func TestABudgetKeepsTheContract(t *testing.T) {
	for _, open := range []func(int) (env.Game, error){
		onTerms(envtest.Corridor, env.Terms{Budget: new(2.0), Costs: map[string]float64{"back": 0}}),
		onTerms(envtest.Dial, env.Terms{Budget: new(0.5)}),
	} {
		envtest.Conform(t, open)
		envtest.NoAllocation(t, open)
	}
}

func TestABudgetMasksAndThenEndsTheEpisode(t *testing.T) {
	game, _ := onTerms(envtest.Corridor, env.Terms{Budget: new(0.3), Costs: map[string]float64{"back": 0.1, "forward": 0.2}})(1)
	solo := env.NewSolo(game, 0)
	_, _ = solo.Reset(env.Start{})
	state, err := solo.Step(env.Action{Index: envtest.Forward})
	if err != nil || !slices.Equal(state.Mask, []bool{true, false, false}) || math.Abs(state.Observation[1]-0.1) > 1e-9 {
		t.Fatalf("%+v, %v", state, err)
	}
	snapshot, _ := game.Snapshot(0)
	for range 2 {
		if state, err = solo.Step(env.Action{Index: envtest.Back}); err != nil || state.End != env.Terminated || state.Observation[1] != 0 {
			t.Fatalf("%+v, %v", state, err)
		}
		_ = game.Restore(0, snapshot)
	}
	_, err = solo.Step(env.Action{Index: envtest.Forward})
	wantError(t, err, "costs more")
}

func TestABudgetSoftensARealActionTowardsRest(t *testing.T) {
	game, _ := onTerms(envtest.Dial, env.Terms{Budget: new(0.25), Rest: map[string]float64{"turn": 30}})(1)
	solo := env.NewSolo(game, 0)
	for asked, want := range map[float64][2]float64{50: {35, 0}, 10: {25, 0}, 32.5: {32.5, 0.125}} {
		action := env.Action{Vector: []float64{asked}}
		_, _ = solo.Reset(env.Start{})
		// The target is 12.
		if state, _ := solo.Step(action); action.Vector[0] != want[0] || state.Measurements[0] != want[0]-14 || state.Observation[1] != want[1] {
			t.Errorf("%v became %v and led to %+v", asked, action.Vector, state)
		}
	}
}

func TestTermsThatDoNotFit(t *testing.T) {
	for want, open := range map[string]func(int) (env.Game, error){
		`risk.fal: the system has no such failure; did you mean "fall"?`: onTerms(envtest.Corridor, env.Terms{Risk: map[string]float64{"fal": 1}}),
		"budget: the system's actions have no costs":                     onTerms(envtest.Corridor, env.Terms{Budget: new(1.0)}),
		"budget: is less than the cheapest":                              onTerms(envtest.Corridor, env.Terms{Budget: new(0.5), Costs: map[string]float64{"back": 2}}),
		"rest: applies to real-valued":                                   onTerms(envtest.Corridor, env.Terms{Rest: map[string]float64{"back": 0}}),
		"costs: applies to named":                                        onTerms(envtest.Dial, env.Terms{Costs: map[string]float64{"turn": 0}}),
		"rest.turn: must be from 10 to 50":                               onTerms(envtest.Dial, env.Terms{Rest: map[string]float64{"turn": 0}}),
	} {
		_, err := open(1)
		wantError(t, err, want)
	}
}

// sky makes its last action four times as likely as the other.
type sky struct{ weather byte }

func (s *sky) Reset(_ env.Start, out *env.State) error { return s.Step(env.Action{}, out) }
func (s *sky) Snapshot() ([]byte, error)               { return []byte{s.weather}, nil }

func (s *sky) Restore(snapshot []byte) error {
	s.weather = snapshot[0]
	return nil
}

func (s *sky) Step(action env.Action, out *env.State) error {
	s.weather = byte(action.Index)
	out.Probabilities[s.weather], out.Probabilities[1-s.weather] = 0.8, 0.2
	return nil
}

func TestMarkovActionsCostTheirSurpriseInTheState(t *testing.T) {
	spec := &env.Spec{
		Name: "sky", Observation: []env.Field{{Name: "x"}}, Rewarded: true, Snapshots: true,
		Actions: env.Actions{Names: []string{"sun", "rain"}, Markov: true},
	}
	game, err := env.WithBudget(env.Batch(spec, &sky{}), 3)
	if err != nil {
		t.Fatal(err)
	}
	solo, sun, rain := env.NewSolo(game, 0), env.Action{}, env.Action{Index: 1}
	state, _ := solo.Reset(env.Start{})
	if cost := spec.Actions.CostIn(state, rain); math.Abs(cost-math.Log(4)) > 1e-9 {
		t.Errorf("a change costs %v", cost)
	}
	_, _ = solo.Step(rain)
	_, _ = solo.Step(rain)
	snapshot, _ := game.Snapshot(0)
	for range 2 {
		if state, _ = solo.Step(sun); math.Abs(state.Observation[1]-(3-2*math.Log(4))) > 1e-9 || !slices.Equal(state.Mask, []bool{true, false}) {
			t.Fatalf("after two changes: %+v", state)
		}
		_ = game.Restore(0, snapshot)
	}
}
