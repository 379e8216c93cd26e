package transfer_test

import (
	"errors"
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/transfer"
)

// cart moves one unit towards the lure on a rail, and falls where the pit is.
type cart struct {
	x, pit float64
	steps  *int
}

func (c *cart) Reset(start env.Start, out *env.State) error {
	if c.x, c.pit = start.Values["x"], start.Values["pit"]; math.Abs(c.x-c.pit) < 0.5 {
		return env.ErrBadStart
	}
	copy(out.Observation, []float64{c.x, c.pit})
	return nil
}

func (c *cart) Step(action env.Action, out *env.State) error {
	*c.steps++
	if out.SystemAction = 0; action.Vector[0] > c.x {
		out.SystemAction = 1
	}
	if c.x += float64(2*out.SystemAction - 1); math.Abs(c.x-c.pit) < 0.5 {
		out.End = env.Terminated
		out.Fail(0, []string{"westwards", "eastwards"}[out.SystemAction])
	}
	copy(out.Observation, []float64{c.x, c.pit})
	return nil
}

func rail(length float64) (env.Game, *int) {
	spec := &env.Spec{
		Name: "rail", Observation: []env.Field{{Name: "x", Max: length}, {Name: "pit", Max: length}},
		Start:   []env.StartField{{Name: "x", Max: length, Controllable: true}, {Name: "pit", Max: length}},
		Actions: env.Actions{Box: []env.Field{{Name: "lure", Max: length}}}, SystemActions: []string{"west", "east"},
		Failures: []env.FailureKind{{Name: "fall", Risk: 3}},
	}
	steps := new(0)
	return env.WithHorizon(env.Copies(spec, 1, func() env.Lane { return &cart{steps: steps} }), 30), steps
}

func original(x, pit, lure float64) cases.Fitted {
	action := env.Action{Vector: []float64{lure}}
	return cases.Fitted{
		Name: "case", Actions: []env.Action{action, action},
		Case: &cases.Case{Failure: "fall", Start: map[string]float64{"x": x, "pit": pit}},
	}
}

func carry(t *testing.T, method transfer.Method, fixed map[string]float64, originals ...cases.Fitted) (*transfer.Outcome, env.Game, error) {
	t.Helper()
	source, _ := rail(10)
	lab, _ := rail(20)
	outcome, err := transfer.Transfer(t.Context(), source, originals, transfer.Lab{Game: lab, Fixed: fixed}, transfer.Options{
		Method: method, Candidates: 5000, Seed: 1, Check: true,
		Measure: func(game env.Game) (distance.Measure, error) { return distance.NewRollouts(game, 0.8, 1) },
	})
	return outcome, lab, err
}

func TestATestKeepsTheSideFromWhichItsCaseFell(t *testing.T) {
	for name, c := range map[string]struct {
		original  cases.Fitted
		fixed     map[string]float64
		signature string
	}{
		"eastwards":     {original(0, 2, 3), map[string]float64{"pit": 15}, "eastwards"},
		"westwards":     {original(4, 2, 1), map[string]float64{"pit": 15}, "westwards"},
		"real start":    {original(4.25, 2, 1), map[string]float64{"pit": 15}, "westwards"},
		"from the dock": {original(0, 2, 3), map[string]float64{"pit": 15, "x": 3}, "eastwards"},
	} {
		outcome, lab, err := carry(t, transfer.Exact, c.fixed, c.original)
		if err != nil {
			t.Fatal(err)
		}
		test := outcome.Tests[0]
		if test.Distance != 0 || test.Signature != c.signature {
			t.Errorf("%s: fell %q at distance %v", name, test.Signature, test.Distance)
		}
		for field, value := range c.fixed {
			if test.Case.Start[field] != value {
				t.Errorf("%s: moved %s", name, field)
			}
		}
		actions, _ := test.Case.ActionsFor(lab.Spec())
		if replayed, err := suite.Replay(lab, test.Case, actions, suite.ReplayOptions{}); err != nil || replayed.Reproduced != 1 || replayed.FirstDifference != nil {
			t.Errorf("%s: replayed as %+v, %v", name, replayed, err)
		}
		for _, heat := range test.HeatMaps() {
			if heat.Cells[heat.Chosen] != 0 {
				t.Errorf("%s: %q has %v at the choice", name, heat.Title, heat.Cells[heat.Chosen])
			}
		}
	}
}

func TestBaselinesWorkInAScaledCopyAndMissAMovedPit(t *testing.T) {
	for _, method := range []transfer.Method{transfer.Copy, transfer.Euclidean} {
		for pit, want := range map[float64]bool{4: true, 15: false} {
			outcome, _, err := carry(t, method, map[string]float64{"pit": pit}, original(0, 2, 6))
			if err != nil || outcome.Tests[0].Reproduced != want {
				t.Errorf("%s with the pit at %v: want %v; error %v", method, pit, want, err)
			}
		}
	}
}

func TestPickMergesAndPrefersOtherBehaviour(t *testing.T) {
	outcome, _, err := carry(t, transfer.Exact, map[string]float64{"pit": 5},
		original(0, 2, 3), original(0, 2, 3), original(0, 2, 10), original(4, 2, 1), original(9, 3, 10))
	if err != nil || len(outcome.Stale) != 1 {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	two := transfer.Pick(outcome.Tests, 2)
	if all := transfer.Pick(outcome.Tests, 0); len(all) != 3 || two[0].Cases != 2 || two[0].Signature == two[1].Signature {
		t.Errorf("%d differ; picked %q for %d cases, then %q", len(all), two[0].Signature, two[0].Cases, two[1].Signature)
	}
	outcome.Tests[2].Case.Risk = 9
	if first := transfer.Pick(outcome.Tests, 1)[0]; first.Case.Risk != 9 {
		t.Error("the riskiest is not first")
	}
}

func TestALabWithoutAStartIsRefused(t *testing.T) {
	if _, _, err := carry(t, transfer.Exact, map[string]float64{"pit": 5, "x": 5}, original(0, 2, 3)); !errors.Is(err, transfer.ErrUnfit) {
		t.Errorf("got %v", err)
	}
}

// byPosition stands in for a learned distance.
type byPosition struct{}

func (byPosition) Profiles(states []distance.State) (profiles []distance.Profile, _ error) {
	for _, state := range states {
		profiles = append(profiles, distance.Profile{float32(state.Observation[0] - state.Observation[1])})
	}
	return profiles, nil
}

func (byPosition) Between(a, b distance.Profile) float64 { return math.Abs(float64(a[0] - b[0])) }

func TestTheLearnedMethodNeverStepsTheLab(t *testing.T) {
	source, _ := rail(10)
	lab, steps := rail(20)
	outcome, err := transfer.Transfer(t.Context(), source, []cases.Fitted{original(0, 2, 3)}, transfer.Lab{Game: lab, Fixed: map[string]float64{"pit": 15}},
		transfer.Options{Method: transfer.Learned, Candidates: 5000, Measure: func(env.Game) (distance.Measure, error) { return byPosition{}, nil }})
	if err != nil || *steps != 0 || outcome.Tests[0].Case.Start["x"] != 14 {
		t.Errorf("took %d steps; error %v", *steps, err)
	}
}
