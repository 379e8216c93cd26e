package policy_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/policy"
)

var dial = must(envtest.Dial(1)).Spec()

func sequence(spec *env.Spec, trace ...float32) *policy.Sequence {
	s := policy.NewSequence(spec)
	s.Trace = trace
	return s
}

// played takes a policy through its file, and lists its actions at the first four steps.
func played(p policy.Policy, mask ...bool) (actions []float64) {
	p = must(policy.Unmarshal(must(policy.Marshal(p)), backend))
	for step := range 4 {
		action := env.NewActions(p.Spec(), 1)[0]
		p.Act(&env.State{Elapsed: step, Mask: mask}, nil, &action)
		actions = append(actions, append(action.Vector, float64(action.Index))[0])
	}
	return actions
}

func TestSequences(t *testing.T) {
	turn := policy.AppendAction(nil, &dial.Actions, env.Action{Vector: []float64{20}})
	for name, test := range map[string]struct{ got, want []float64 }{
		"the last action repeats":     {played(sequence(corridor, 2, 0, 1), true, true, true), []float64{2, 0, 1, 1}},
		"the next legal one steps in": {played(sequence(corridor, 2, 1, 0), true, true, false), []float64{0, 1, 0, 0}},
		"empty, without a generator":  {played(sequence(corridor), false, true, true), []float64{1, 1, 1, 1}},
		"a box keeps to its bounds":   {played(sequence(dial, turn[0], 0, -7, 7)), []float64{20, 30, 10, 50}},
	} {
		if !slices.Equal(test.got, test.want) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
}

func TestSequencesOfUnknownActionsAreRefused(t *testing.T) {
	for _, index := range []float32{-1, 3, math.MaxFloat32} {
		if _, err := policy.Unmarshal(must(policy.Marshal(sequence(corridor, 0, index))), backend); err == nil {
			t.Errorf("action %v was accepted", index)
		}
	}
}
