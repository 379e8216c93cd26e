package mutation_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// tank shows only whether its level is above 1. Its mutants have no labels: "more" and "extra"
// add 1 at the start, "flood" adds 2, "drain" takes 2, and "same" does nothing.
type tank struct {
	on           []string
	level, drift float64
	drifts       bool
}

func (k *tank) Configure(c env.Configuration) error { k.on = slices.Clone(c.Mutants); return nil }
func (k *tank) Snapshot() ([]byte, error)           { return json.Marshal(k.level) }
func (k *tank) Restore(snapshot []byte) error       { return json.Unmarshal(snapshot, &k.level) }

func (k *tank) Reset(_ env.Start, out *env.State) error {
	k.level, out.Observation[0] = 0, 0
	for _, name := range k.on {
		k.level += map[string]float64{"more": 1, "extra": 1, "flood": 2, "drain": -2}[name]
	}
	return nil
}

func (k *tank) Step(action env.Action, out *env.State) error {
	if k.drifts {
		k.drift++
	}
	if k.level, out.Observation[0] = k.level+action.Vector[0], k.drift; k.level > 1 {
		out.Observation[0]++
	}
	return nil
}

func newTank(snapshots, drifts bool) env.Game {
	return env.Batch(&env.Spec{
		Name: "tank", Observation: []env.Field{env.Unbounded("high")}, Snapshots: snapshots,
		Actions: env.Actions{Box: []env.Field{{Name: "pour", Max: 1}}}, Mutants: []string{"more", "extra", "flood", "drain", "same"},
	}, &tank{drifts: drifts})
}

func pours(amounts ...float64) (sequence mutation.Sequence) {
	for _, amount := range amounts {
		sequence.Actions = append(sequence.Actions, env.Action{Vector: []float64{amount}})
	}
	return sequence
}

func TestMaskingAndJointFailuresAreCounted(t *testing.T) {
	for _, snapshots := range []bool{true, false} {
		m := must(mutation.Build(t.Context(), newTank(snapshots, false), []mutation.Sequence{pours(0), pours(0, 0.5, 1)}, 2))
		steps := []int{}
		for _, kill := range m.Row(1)[:m.FirstOrder] {
			steps = append(steps, kill.Step())
		}
		if !slices.Equal(steps, []int{2, 2, 1, 3, 0}) {
			t.Errorf("killed at %v", steps)
		}
		// With nothing poured, drain hides flood, and more shows only with extra.
		want := mutation.Interactions{MaskedCases: 1, MaskedPairs: 1, JointCases: 1, JointPairs: 1}
		for _, picks := range [][]mutation.Pick{m.All()[:1], {{Sequence: 1, Steps: 1}}} {
			if got := m.Interactions(picks); got != want {
				t.Errorf("%v: got %+v", picks, got)
			}
		}
	}
}

func TestASystemThatDoesNotRepeatItselfGetsNoScore(t *testing.T) {
	_, err := mutation.Build(t.Context(), newTank(true, true), []mutation.Sequence{pours(0)}, 1)
	if !errors.Is(err, mutation.ErrUnrepeatable) || !strings.Contains(err.Error(), "step 1") {
		t.Errorf("got %v", err)
	}
}

func TestBothAggregationsAndPrefixes(t *testing.T) {
	kill := mutation.NewKill
	m := &mutation.Matrix{
		Mutants: []string{"a", "=b", "c"}, FirstOrder: 3, Sequences: []string{"-x", "y"}, Steps: []int{4, 5},
		Kills: []mutation.Kill{kill(1, 1), kill(4, 3), 0, kill(2, 2), kill(5, 1), 0},
	}
	if got := m.Tally(m.All()).Score; got != (mutation.Score{Cases: 2, Steps: 9, Killed: 2, Max: 5, Sum: 7}) {
		t.Errorf("got %+v", got)
	}
	prefixes := []mutation.Pick{{Sequence: 0, Steps: 3}, {Sequence: 1, Steps: 2}}
	if got := m.Tally(prefixes).Score; got != (mutation.Score{Cases: 2, Steps: 5, Killed: 1, Max: 2, Sum: 3}) {
		t.Errorf("got %+v", got)
	}
	if got := m.Compare(prefixes, m.All()); *got != (mutation.Comparison{Killable: 2, Killed: 1}) {
		t.Errorf("got %+v", got)
	}
	var text strings.Builder
	must(0, mutation.Inert(m.Sheet(mutation.Kill.Severity)).WriteCSV(&text))
	if text.String() != "case,steps,a,'=b,c\n'-x,4,1,3,0\ny,5,2,1,0\n" {
		t.Errorf("got %q", text.String())
	}
}

func TestAStepThatWasSeenIsNotTakenAgain(t *testing.T) {
	game := newCell(1, 0, "central", nil)
	walk, scorer := must(mutation.Walks(t.Context(), game, 1, 15, 101))[0], mutation.NewScorer(game, 0)
	row := must(scorer.Kills(walk, nil))
	first, taken := slices.Clone(row), scorer.SystemSteps
	allocations := testing.AllocsPerRun(3, func() { row = must(scorer.Kills(walk, row)) })
	if allocations > 0 || scorer.SystemSteps != taken || !slices.Equal(row, first) {
		t.Errorf("%v allocations and %d more steps", allocations, scorer.SystemSteps-taken)
	}
	walk.Actions = []env.Action{{Index: 1}, {Index: 1}}
	if _, err := scorer.Kills(walk, row); !errors.Is(err, mutation.ErrIllegal) && !errors.Is(err, mutation.ErrEnded) {
		t.Errorf("causing a fault twice gives %v", err)
	}
}
