package agent_test

import (
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

func TestNominalDrawsLegalActionsByTheirProbabilities(t *testing.T) {
	spec := &env.Spec{Actions: env.Actions{Names: []string{"calm", "storm", "breeze", "never"}, Probabilities: []float64{0.3, 0.6, 0.1, 0}}}
	nominal, state := agent.NewNominal(agent.Setup{Spec: spec}), &env.State{Mask: []bool{true, false, true, true}}
	var action env.Action
	var counts [4]float64
	for range 10_000 {
		nominal.Act(0, state, &action)
		counts[action.Index]++
	}
	if math.Abs(counts[0]-7500) > 200 || counts[1]+counts[3] > 0 {
		t.Errorf("it drew %v", counts)
	}
}

func TestATutorFollowsALessonWhileItIsLegal(t *testing.T) {
	spec := &env.Spec{Actions: env.Actions{Names: []string{"a", "b", "c"}, Probabilities: []float64{1, 0, 0}}}
	tutor := agent.NewTutor(agent.NewNominal(agent.Setup{Spec: spec}), 1)
	tutor.Add(agent.Lesson{Start: env.Start{Seed: 7}, Actions: []env.Action{{Index: 1}, {Index: 2}, {Index: 1}}})
	for share, want := range map[float64][4]int{0: {}, 1: {7, 1, 0, 0}} {
		var opening agent.Opening
		tutor.Share = share
		tutor.Open(0, &opening)
		got := [4]int{int(opening.Start.Seed)}
		for step := range 3 {
			var action env.Action
			tutor.Act(0, &env.State{Mask: []bool{true, true, false}}, &action)
			got[step+1] = action.Index
		}
		if got != want {
			t.Errorf("at a share of %v the seed and actions are %v", share, got)
		}
	}
}
