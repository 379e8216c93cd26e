package distance_test

import (
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

func TestALearnedDistanceGoesByShareInAnotherSize(t *testing.T) {
	sized := func(far float64) *env.Spec {
		return &env.Spec{
			Name: "rail", Observation: []env.Field{{Name: "x", Max: far}}, SystemActions: []string{"west", "east"},
			Actions: env.Actions{Names: []string{"near", "far"}, Features: [][]float64{{0}, {far}}}, Failures: []env.FailureKind{{Name: "fall", Risk: 1}},
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	backend, err := cpu.New(cpu.Options{Threads: 1})
	must(err)
	steps, err := distance.NewTransitions(sized(10))
	must(err)
	for i := range 2 {
		must(steps.Add([]float64{float64(5 * i)}, env.Action{Index: i}, &env.State{Observation: []float64{1}}))
	}
	learned, err := distance.New(steps, distance.Futures, 0.8, distance.HoldOut{}, backend, 1)
	must(err)
	larger, err := learned.On(sized(20))
	must(err)
	held := env.Action{Index: 1}
	here, err := learned.Profiles([]distance.State{{Observation: []float64{4}, Held: held}})
	must(err)
	there, err := larger.Profiles([]distance.State{{Observation: []float64{8}, Held: held}, {Observation: []float64{4}, Held: held}})
	must(err)
	if same, other := learned.Between(here[0], there[0]), learned.Between(here[0], there[1]); same > 1e-6 || other < 1e-6 {
		t.Errorf("the same share is at %v, the same number at %v", same, other)
	}
	fall := func(action int) distance.Profile {
		return learned.Ended(&env.State{SystemAction: action, End: env.Terminated, Failures: []env.Failure{{}}})
	}
	if d := learned.Between(fall(0), fall(1)); math.Abs(d-0.2) > 1e-6 {
		t.Errorf("falls from two sides are %v apart, not 1-γ", d)
	}
}
