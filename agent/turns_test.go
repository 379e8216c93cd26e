package agent

import (
	"bytes"
	"encoding/gob"
	"errors"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

func TestOneLuckyFailureDoesNotSoonCostAMarginItsShare(t *testing.T) {
	turns := &Turns{Margins: []marginRecord{{Kinds: []int{0}}}, Followed: 1}
	shareAfter := func(steps int) float64 {
		for range steps {
			turns.Observe(&Step{To: &env.State{Measurements: []float64{1}}})
		}
		return turns.share(&turns.Margins[0])
	}
	turns.Observe(&Step{To: &env.State{Measurements: []float64{0}, Failures: []env.Failure{{Signature: "first"}}}, New: []bool{true}})
	if soon, late := shareAfter(1500), shareAfter(1500); soon != 1 || late != lesserShare {
		t.Errorf("its share is %v, and later %v", soon, late)
	}
}

func TestAMarginFarFromZeroForItsRangeYieldsInAnyUnits(t *testing.T) {
	for _, scale := range []float64{1e-6, 1, 1e6} {
		turns := &Turns{Margins: []marginRecord{{Least: env.MaxValue}, {Position: 1, Least: env.MaxValue}}}
		for i := range 100 {
			x := float64(i % 10)
			turns.Observe(&Step{To: &env.State{End: env.Truncated, Measurements: []float64{scale * (100 - x), 10 - x}}})
		}
		if far, near := turns.share(&turns.Margins[0]), turns.share(&turns.Margins[1]); far != leastShare || near != 1 {
			t.Errorf("at a scale of %v the shares are %v and %v", scale, far, near)
		}
	}
}

func TestAutoFreezesThePolicyOfTheMarginWithMostFailures(t *testing.T) {
	spec := &env.Spec{
		Name: "two", Horizon: 4, Actions: env.Actions{Names: []string{"a", "b"}}, Observation: []env.Field{{Name: "x", Max: 1}},
		Measurements: []env.Field{{Name: "fruitful"}, {Name: "barren"}}, Margins: []string{"fruitful", "barren"},
		Failures: []env.FailureKind{{Name: "fruitful", Risk: 1}, {Name: "barren", Risk: 1}},
	}
	backend, err := cpu.New(cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	open := func() *Auto {
		tester, err := NewAuto(DefaultAutoConfig(), Setup{Spec: spec, Lanes: 1, Seed: 101, Backend: backend})
		if err != nil {
			t.Fatal(err)
		}
		return tester.(*Auto)
	}
	frozen := func(a *Auto) string {
		file, err := policy.Marshal(a.Policy())
		if err != nil {
			t.Fatal(err)
		}
		return string(file)
	}
	find := func(a *Auto, kind int) {
		a.Kept.observe(&Step{To: &env.State{Failures: []env.Failure{{Kind: kind}}}, New: []bool{true}}, a.objective)
	}
	a, resumed, checkpoint := open(), open(), &bytes.Buffer{}
	err = a.Follow(0)
	find(a, 0)
	want := frozen(a)
	err = errors.Join(err, a.Follow(1), a.Save(gob.NewEncoder(checkpoint)), resumed.Follow(1), resumed.Load(gob.NewDecoder(checkpoint)))
	if err != nil || frozen(a) != want || frozen(resumed) != want {
		t.Errorf("the policy changed with the turn: %v", err)
	}
	find(a, 1)
	if find(a, 1); frozen(a) == want {
		t.Error("the policy stayed although the other margin has led to more")
	}
}
