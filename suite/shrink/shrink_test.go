package shrink_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

// toy lets a rule judge the actions so far: letters if they are finite, else numbers.
type toy struct {
	rule   func(t *toy, out *env.State)
	word   string
	values []float64
	x      float64
}

func (t *toy) Reset(start env.Start, out *env.State) error {
	t.word, t.values, t.x = "", nil, start.Values["x"]
	t.rule(t, out)
	out.Observation[0], out.Failures = t.x, nil
	return nil
}

func (t *toy) Step(action env.Action, out *env.State) error {
	t.word, t.values = t.word+string(rune('a'+action.Index)), append(t.values, action.Vector...)
	t.rule(t, out)
	out.Observation[0] = t.x
	return nil
}

var letters = env.Actions{Names: []string{"a", "b", "c", "d"}}

func failsIf(condition func(t *toy) bool) func(*toy, *env.State) {
	return func(t *toy, out *env.State) {
		if condition(t) {
			out.Fail(0, "this")
		}
	}
}

func specOf(actions env.Actions) *env.Spec {
	return &env.Spec{Name: "toy", Observation: []env.Field{env.Unbounded("x")}, Actions: actions, Failures: []env.FailureKind{{Name: "broke", Risk: 1}}}
}

func spell(word string) (actions []env.Action) {
	for _, letter := range word {
		actions = append(actions, env.Action{Index: int(letter - 'a')})
	}
	return actions
}

func run(ctx context.Context, spec *env.Spec, rule func(*toy, *env.State), start map[string]float64, actions []env.Action, options shrink.Options) (*shrink.Outcome, string, error) {
	c := &cases.Case{Failure: "broke", Signature: "this", Start: start}
	for _, action := range actions {
		c.Actions = append(c.Actions, cases.Action(action))
	}
	outcome, err := shrink.Shrink(ctx, env.Batch(spec, &toy{rule: rule}), c, actions, options)
	var text strings.Builder
	for _, action := range outcome.Case.Actions {
		if spec.Actions.Finite() {
			text.WriteString(spec.Actions.Names[action.Index])
		} else {
			fmt.Fprint(&text, action.Vector)
		}
	}
	return outcome, text.String(), err
}

func TestFiniteActions(t *testing.T) {
	costly, likely := letters, letters
	costly.Costs, likely.Probabilities = []float64{3, 2, 0, 5}, []float64{.1, .6, .2, .1}
	late := failsIf(func(t *toy) bool { return len(t.word) >= 3 && strings.HasSuffix(t.word, "d") })
	balanced := failsIf(func(t *toy) bool {
		return strings.HasSuffix(t.word, "dd") && strings.Count(t.word, "b") == strings.Count(t.word, "c") && strings.Count(t.word, "a") == 1
	})
	for name, test := range map[string]struct {
		actions    env.Actions
		rule       func(*toy, *env.State)
		from, want string
	}{
		"needles":  {letters, failsIf(func(t *toy) bool { return strings.Contains(t.word, "c") && strings.HasSuffix(t.word, "d") }), strings.Repeat("ab", 90) + "c" + strings.Repeat("ba", 90) + "dab", "cd"},
		"first":    {letters, late, "bcbcbd", "aad"},
		"no-op":    {env.Actions{Names: []string{"a", "b", "Wait", "d"}}, late, "ababd", "WaitWaitd"},
		"cheapest": {costly, late, "ababd", "ccd"},
		"nominal":  {likely, late, "acacd", "bbd"},
		"pair":     {letters, balanced, "bacdd", "add"},
		"signature": {letters, func(t *toy, out *env.State) {
			if strings.HasSuffix(t.word, "d") {
				out.Fail(0, map[bool]string{true: "this", false: "that"}[strings.Contains(t.word, "bb")])
			}
		}, "cabbcad", "bbd"},
		"mask": {costly, func(t *toy, out *env.State) {
			if strings.Contains(t.word, "c") {
				panic("an illegal action was taken")
			}
			out.Mask[2], out.Mask[3] = false, strings.Contains(t.word, "a")
			late(t, out)
		}, "aaaaad", "bad"},
	} {
		outcome, got, err := run(t.Context(), specOf(test.actions), test.rule, nil, spell(test.from), shrink.Options{Runs: 3})
		if err != nil || got != test.want || outcome.Status != shrink.Minimal || len(outcome.Case.Trace) != len(outcome.Case.Actions)+1 {
			t.Errorf("%s: got %s, %s, %v; want %s", name, got, outcome.Status, err, test.want)
		}
	}
}

func TestRealValues(t *testing.T) {
	for want, condition := range map[string]func(v []float64) bool{
		"[0 0][0 0][4 0]": func(v []float64) bool { return len(v) >= 6 && v[len(v)-2] > 3.2 && v[len(v)-2] < 9 },
		"[7.3 0]":         func(v []float64) bool { return len(v) > 0 && v[len(v)-2] > 7.25 && v[len(v)-2] < 7.35 },
		"[0 -0.2][0 -0.2]": func(v []float64) bool {
			return len(v) >= 4 && max(v[len(v)-1], v[len(v)-3]) < -0.15 && min(v[len(v)-1], v[len(v)-3]) > -0.9
		},
	} {
		var actions []env.Action
		for _, vector := range [][]float64{{-1.234, 0.77}, {2.718, -0.617}, {1.414, -0.333}, {7.3219, 0.123}} {
			actions = append(actions, env.Action{Vector: vector})
		}
		spec := specOf(env.Actions{Box: []env.Field{{Name: "push", Min: -10, Max: 10}, {Name: "turn", Min: -1, Max: 1}}})
		if _, got, err := run(t.Context(), spec, failsIf(func(t *toy) bool { return condition(t.values) }), nil, actions, shrink.Options{}); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestStart(t *testing.T) {
	climb := failsIf(func(t *toy) bool {
		if strings.HasSuffix(t.word, "b") {
			t.x++
		}
		return t.x >= 6
	})
	for _, test := range []struct {
		controllable, keep bool
		want               string
	}{{true, false, "map[x:5] b"}, {true, true, "map[x:2.345] bbbb"}, {false, false, "map[x:2.345] bbbb"}} {
		spec := specOf(letters)
		spec.Start = []env.StartField{{Name: "x", Max: 5.5, Controllable: test.controllable}}
		outcome, word, err := run(t.Context(), spec, climb, map[string]float64{"x": 2.345}, spell("babcbab"), shrink.Options{KeepStart: test.keep})
		if got := fmt.Sprint(outcome.Case.Start, " ", word); err != nil || got != test.want {
			t.Errorf("got %s, %v; want %s", got, err, test.want)
		}
	}
}

// Without its c the case still fails now and then, which must not pass for the same.
func TestLuckShrinksNothing(t *testing.T) {
	for _, rate := range []float64{1, 0.7} {
		shorter := 0
		for seed := range uint64(30) {
			random := rand.New(rand.NewPCG(seed, 1))
			rule := failsIf(func(t *toy) bool {
				return strings.HasSuffix(t.word, "d") && random.Float64() < map[bool]float64{true: rate, false: 0.15}[strings.Contains(t.word, "c")]
			})
			outcome, got, err := run(t.Context(), specOf(letters), rule, nil, spell("abababcababd"), shrink.Options{Runs: 20})
			if err != nil || !strings.Contains(got, "c") || (outcome.Reproduced == 20) != (rate == 1) || rate < 1 && outcome.Status != shrink.Flaky {
				t.Errorf("rate %v, seed %d: got %s, %+v, %v", rate, seed, got, outcome, err)
			}
			if got == "cd" {
				shorter++
			}
		}
		if shorter < 20 {
			t.Errorf("rate %v: only %d of 30 were shrunk to the end", rate, shorter)
		}
	}
}

func TestNoVerdict(t *testing.T) {
	word := strings.Repeat("ab", 20) + "d"
	long := failsIf(func(t *toy) bool { return len(t.word) > 5 && strings.HasSuffix(t.word, "d") })
	outcome, got, err := run(t.Context(), specOf(letters), func(t *toy, out *env.State) {
		if strings.HasSuffix(t.word, "d") {
			if out.Fail(0, "this"); len(t.word) < 3 {
				out.End = env.Lost
			}
		}
	}, nil, spell(word), shrink.Options{})
	if err != nil || got != "aad" || outcome.Status != shrink.Lost {
		t.Errorf("lost: got %s, %s, %v", got, outcome.Status, err)
	}
	if outcome, got, err = run(t.Context(), specOf(letters), long, nil, spell("abd"), shrink.Options{Runs: 5}); err != nil || got != "abd" || outcome.Status != shrink.NotReproduced {
		t.Errorf("fixed: got %s, %s, %v", got, outcome.Status, err)
	}
	for effort := int64(1); effort <= 200; effort++ {
		outcome, got, err = run(t.Context(), specOf(letters), long, nil, spell(word), shrink.Options{Runs: 2, Effort: effort})
		if err != nil || outcome.SystemSteps > effort || outcome.Status != shrink.Capped && got != "aaaaad" || len(got) < 6 || effort == 200 && got == word {
			t.Fatalf("effort %d: got %s, %+v, %v", effort, got, outcome, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	episodes := 0
	outcome, got, err = run(ctx, specOf(letters), long, nil, spell(word), shrink.Options{Spend: func(int64) {
		if episodes++; episodes == 2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || outcome.Status != shrink.Interrupted || got != word[21:] {
		t.Errorf("interrupted: got %s, %s, %v", got, outcome.Status, err)
	}
}

func TestRanking(t *testing.T) {
	rows := []shrink.Row{
		{File: "mild", Risk: 1, Steps: 1, Reproduced: 1, Runs: 1}, {File: "flaky", Risk: 5, Steps: 2, Reproduced: 1, Runs: 2},
		{File: "long", Risk: 5, Steps: 9, Reproduced: 1, Runs: 1}, {File: "short", Risk: 5, Steps: 3, Reproduced: 1, Runs: 1},
	}
	for limits, want := range map[[2]int]string{{0, 0}: "short long flaky mild ", {2, 0}: "short long ", {0, 6}: "short flaky mild ", {2, 4}: "short mild "} {
		result, got := shrink.Result{}, ""
		result.Keep(slices.Clone(rows), limits[0], limits[1])
		for _, row := range result.Cases {
			got += row.File + " "
		}
		if got != want {
			t.Errorf("%v: got %s", limits, got)
		}
	}
	name := func(signature string) string {
		return shrink.FileName(&cases.Case{Failure: "Fell", Signature: signature, Risk: 5}, []float64{1, 10, 5, 10})
	}
	if a, b := name("../East edge"), name("east edge"); a == b || !strings.HasPrefix(a, "2-fell-east-edge-") {
		t.Errorf("the names are %s and %s", a, b)
	}
}
