package policy

import (
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

func TestTheFastExponentialIsClose(t *testing.T) {
	for x := float32(-59); x < 60; x += 0.013 {
		if got, want := float64(exp(x)), math.Exp(float64(x)); math.Abs(got/want-1) > 5e-4 {
			t.Fatalf("exp(%v) is %v, not %v", x, got, want)
		}
	}
}

// linePlanner knows that left and right move along a line by 1, with the margin x, which fails at 0.
func linePlanner(t *testing.T, horizon int) (*Planner, *env.State) {
	t.Helper()
	spec := &env.Spec{
		Name: "line", Observation: []env.Field{env.Unbounded("x")}, Measurements: []env.Field{env.Unbounded("gap")}, Horizon: horizon,
		Actions: env.Actions{Names: []string{"right", "left"}}, Failures: []env.FailureKind{{Name: "fall", Risk: 1}},
	}
	backend, _ := cpu.New(cpu.Options{Threads: 1})
	world := NewWorld(backend, spec, Dynamics{
		Moves: [][]float32{{1}, {-1}}, Units: []float32{1, 1}, Low: []float32{0, 0}, High: []float32{9, 9},
		Brink: 0.5, Blur: 0.01, Unannounced: []bool{false},
	})
	// With no hidden layer, the rows are x, the margin, the two actions' flags and the bias.
	width, moves := world.Network.Shape().Outputs, world.OutputChanges()
	weights := make([]float32, 5*width)
	weights[2*width+moves], weights[3*width+moves+1] = 20, 20
	bias := weights[4*width:]
	bias[OutputEnd], bias[moves+MaxMoves], bias[moves+MaxMoves+1] = -20, 1, -1
	if err := world.Network.SetParameters(weights); err != nil {
		t.Fatal(err)
	}
	state := &env.NewStates(spec, 1)[0]
	state.Observation[0], state.Measurements[0] = 5, 5
	return NewPlanner(world), state
}

func TestAPlanIsHopelessIfTooLongOrTooDearOrNotNew(t *testing.T) {
	known := func(int, []float32) float32 { return 0 }
	for name, c := range map[string]struct {
		horizon  int
		aim      Aim
		hopeless bool
	}{
		"in reach":     {5, Aim{Toll: 0.1}, false},
		"out of reach": {4, Aim{Toll: 0.1}, true},
		"too dear":     {5, Aim{Toll: 0.3}, true},
		"not new":      {5, Aim{Toll: 0.1, Novelty: known}, true},
	} {
		planner, state := linePlanner(t, c.horizon)
		c.aim.Worth, c.aim.MayAbandon = []float32{1}, true
		var action env.Action
		if prospect := planner.Plan(&c.aim, state, &Memo{}, nil, &action); prospect.Hopeless != c.hopeless || !c.hopeless && action.Index != 1 {
			t.Errorf("%s: got %+v and action %d", name, prospect, action.Index)
		}
	}
}

func TestMutantsKeepToTheActions(t *testing.T) {
	random := env.NewRandom(1, "").Rand
	for _, actions := range []env.Actions{{Names: []string{"a", "b", "c"}}, {Box: []env.Field{{Max: 1}, {Max: 2}}}} {
		mutator, state, action := NewMutator(&actions), env.State{Mask: []bool{true, true, true}}, env.Action{Vector: make([]float64, len(actions.Box))}
		for range 2000 {
			trace := mutator.Mutate(mutator.Extend(nil, Span(20, random), nil, random), nil, random)
			for state.Elapsed = range len(trace) / TraceWidth(&actions) {
				if Follow(trace, &actions, &state, &action); !actions.Has(action) || len(trace)%TraceWidth(&actions) != 0 {
					t.Fatalf("got the trace %v", trace)
				}
			}
		}
	}
}
