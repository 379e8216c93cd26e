package cartpole_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cartpole"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

func TestConforms(t *testing.T) {
	open := func(lanes int) (env.Game, error) { return cartpole.New(lanes), nil }
	envtest.Conform(t, open)
	envtest.NoAllocation(t, open)
}

func TestMatchesGymnasium(t *testing.T) {
	type step struct {
		Observation []float64
		Terminated  bool
	}
	solo, random := env.NewSolo(cartpole.New(1), 0), env.NewRandom(3, "test")
	state, _ := solo.Reset(env.Start{Seed: 5})
	start, _ := json.Marshal(state.Observation)
	var actions []int
	var ours, theirs []step
	for state.End == env.Running {
		actions = append(actions, random.IntN(2))
		state, _ = solo.Step(env.Action{Index: actions[len(actions)-1]})
		ours = append(ours, step{slices.Clone(state.Observation), state.End == env.Terminated})
	}
	taken, _ := json.Marshal(actions)
	if err := json.Unmarshal(peertest.RunPython(t, "testdata/follow.py", string(start), string(taken)), &theirs); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(theirs, ours, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}
