package requirement_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/stl"
)

// walker moves by one a step, and samples its height h twice a second.
type walker struct{ x, time int8 }

func (w *walker) Reset(_ env.Start, out *env.State) error {
	*w = walker{}
	out.Observation[0], out.Signals = 0, append(out.Signals, 0, 0)
	return nil
}

func (w *walker) Step(action env.Action, out *env.State) error {
	from := float64(w.x)
	w.x, w.time = w.x+int8(2*action.Index-1), w.time+1
	x, time := float64(w.x), float64(w.time)
	out.Observation[0], out.Signals = x, append(out.Signals, time-0.5, (from+x)/2, time, x)
	return nil
}

func (w *walker) Snapshot() ([]byte, error) { return []byte{byte(w.x), byte(w.time)}, nil }

func (w *walker) Restore(snapshot []byte) error {
	w.x, w.time = int8(snapshot[0]), int8(snapshot[1])
	return nil
}

func open(lanes int, formulas ...string) (env.Game, error) {
	spec := &env.Spec{
		Name: "walker", Observation: []env.Field{{Name: "x", Min: -6, Max: 6}}, Signals: []string{"h"},
		Actions: env.Actions{Names: []string{"down", "up"}}, Snapshots: true,
	}
	var requirements []requirement.Requirement
	for i, formula := range formulas {
		requirements = append(requirements, requirement.Requirement{Name: string(rune('A' + i)), Formula: formula})
	}
	return requirement.With(env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &walker{} }), 6), requirements)
}

func TestConforms(t *testing.T) {
	several := func(lanes int) (env.Game, error) {
		return open(lanes, "G x < 3", "G (h > 1 -> F[0,1.5] h <= 1)", "h > -2 U h > 0")
	}
	envtest.Conform(t, several)
	envtest.NoAllocation(t, several)
	envtest.NoAllocation(t, func(lanes int) (env.Game, error) { return open(lanes, "G F[0,2] G[0,1] |h - 1| < 100") })
}

func TestAViolationIsReportedOnceAndOnlyWhenCertain(t *testing.T) {
	// h has no range, so it is taken to stay within 10 of 0.
	const unbounded = 13
	for _, c := range []struct {
		formula string
		// margins are those after the reset and each step, as x goes 0 1 2 3 2 1 0.
		margins []float64
		failsAt int
	}{
		{"G x < 2", []float64{2, 1, 0, -1, -1, -1, -1}, 2},
		{"G x <= 3", []float64{3, 2, 1, stl.Barely, stl.Barely, stl.Barely, stl.Barely}, 0},
		{"F x > 4", []float64{2, 2, 2, 2, 2, 2, -1}, 6},
		{"G (x < 1 -> F x > 2)", []float64{5, 5, 5, 5, 5, 5, 5}, 0},
		{"F[0,7] x > 4", []float64{2, 2, 2, 2, 2, 2, 2}, 0},
		{"F[0,2.5] h > 3", []float64{unbounded, unbounded, unbounded, -0.5, -0.5, -0.5, -0.5}, 3},
		{"x > 1", []float64{-1, -1, -1, -1, -1, -1, -1}, 1},
	} {
		game, err := open(1, c.formula)
		if err != nil {
			t.Fatal(err)
		}
		states, lanes := env.NewStates(game.Spec(), 1), []int{0}
		err = game.Reset(lanes, make([]env.Start, 1), states)
		var margins []float64
		for step := 0; err == nil; step++ {
			margins = append(margins, states[0].Measurements[game.Spec().MarginIndex()])
			if failed := len(states[0].Failures) > 0; failed != (step == c.failsAt && step > 0) {
				t.Errorf("%s: step %d has the failures %v", c.formula, step, states[0].Failures)
			}
			if states[0].End != env.Running {
				break
			}
			err = game.Step(lanes, []env.Action{{Index: 1 - step/3}}, states)
		}
		if err != nil || !slices.Equal(margins, c.margins) {
			t.Errorf("%s gives %v, want %v (%v)", c.formula, margins, c.margins, err)
		}
	}
}

// ender ends its episodes in the first step, at x = 1.
type ender struct {
	walker
	end   env.End
	cause string
}

func (e *ender) Step(_ env.Action, out *env.State) error {
	out.Observation[0], out.End, out.Cause = 1, e.end, e.cause
	return nil
}

func TestOnlyTerminationLeavesARequestUnanswered(t *testing.T) {
	for lane, want := range map[*ender]int{{end: env.Terminated}: 2, {end: env.Truncated}: 1, {end: env.Truncated, cause: "cut"}: 0} {
		walking, _ := open(1)
		game, err := requirement.With(env.Batch(walking.Spec(), lane), []requirement.Requirement{
			{Name: "goal", Formula: "F x > 5"}, {Name: "answer", Formula: "G (x > 0 -> F x < 0)"},
		})
		if err != nil {
			t.Fatal(err)
		}
		solo := env.NewSolo(game, 0)
		if _, err := solo.Reset(env.Start{}); err != nil {
			t.Fatal(err)
		}
		if state, err := solo.Step(env.Action{}); err != nil || len(state.Failures) != want {
			t.Errorf("%+v gives %+v, %v", lane, state, err)
		}
	}
}

func TestRobustnessIsSparedNoise(t *testing.T) {
	game, _ := open(1, "G x < 3", "G x > -5")
	game, err := env.WithRandomization(game, env.Randomization{Noise: [2]float64{0.1, 0.1}})
	if err != nil {
		t.Fatal(err)
	}
	states := env.NewStates(game.Spec(), 1)
	if err := game.Reset([]int{0}, make([]env.Start, 1), states); err != nil || states[0].Observation[0] == 0 || !slices.Equal(states[0].Measurements, []float64{3, 5, 3}) {
		t.Errorf("%+v, %v", states[0], err)
	}
}

func TestNamesAreBlamedAtTheirColumn(t *testing.T) {
	for formula, want := range map[string]string{
		"G xx > 1":      `requirements.0.formula: column 3: the system reports no "xx"; did you mean "x"?`,
		"G (h - x > 1)": `requirements.0.formula: column 8: "x" is reported once a step`,
	} {
		if _, err := open(1, formula); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %v", formula, err)
		}
	}
}

func TestANameMayHoldAnEmojiButNoControlCharacter(t *testing.T) {
	for name, want := range map[string]string{
		"safe 🚀": "", "👩\u200d🚀 aboard": "", "\U0001FAEA": "", "می\u200cرود": "", "10\u00a0m": "",
		"a\tb": "U+0009", "\x1b[2J": "U+001B", "a\u202eb": "U+202E",
	} {
		err := requirement.Check([]requirement.Requirement{{Name: name, Formula: "true"}})
		if (err == nil) != (want == "") || err != nil && !strings.HasSuffix(err.Error(), "control character "+want) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
