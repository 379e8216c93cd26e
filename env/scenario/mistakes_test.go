package scenario_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/scenario"
)

// Each mistake is written on line 7, just after coin.
func TestMistakesNameTheirLine(t *testing.T) {
	const (
		x    = "\nvars: {x: {range: [0, 3], init: 0}, w: {values: [dim, dark], init: dim}}"
		mode = "\nmachines: {mode: {init: a, arcs: [{from: [a], to: b, event: [e]}]}}"
	)
	for text, want := range map[string]string{
		"var: {}":                                   `did you mean "vars"`,
		"    t: {take: [q]}":                        `there is no place "q"`,
		"    t: {when: 'x <'}" + x:                  "cannot read the expression",
		"    t: {when: xx > 1}" + x:                 `"xx" is unknown; did you mean "x"`,
		"    t: {when: w == 'drak'}" + x:            `w is never "drak"; did you mean`,
		"    t: {when: w > 1}" + x:                  "a word stands at column 1",
		"    t: {when: w == 1}" + x:                 "compares a word with a number",
		"    t: {when: now() > 1}":                  "now is not available",
		"    t: {when: \"readFile('a') == 1\"}":     "there is no function readFile",
		"    t: {when: $env > 1}":                   "is unknown",
		"    t: {when: 'len([1]) > 0'}":             "there is no function len",
		"    t: {when: fault == 'a'}":               "only the system's handlers",
		"    t: {when: failed}":                     "only rl.reward",
		"    t: {do: [x = 4]}" + x:                  "x cannot be 4",
		"    t: {do: [x == 1]}" + x:                 "is none of",
		"    t: {do: [call go]}":                    `sut.calls has no "go"`,
		"    t: {do: [mode = 'b']}" + mode:          "only its machine changes",
		mode[1:] + "\nsut: {calls: {c: [emit ee]}}": `nothing emits "e", and no arc takes ["ee"]`,
		"    t: {do: [emit lit, emit lti]}\nmachines: {m: {init: a, arcs: [{from: [a], to: b, event: [lit]}]}}":                                       `do.1: no arc takes "lti"; did you mean "lit"?`,
		"machines: {m: {init: a, arcs: [{from: [a], to: b, event: [lit, lti], do: [emit lit]}]}}":                                                     `nothing emits "lti"; did you mean "lit"?`,
		"defs: {'in_light(n)': \"n > 0 && w == 'drak'\"}\nconstraints: [in_light(x)]" + x:                                                             `w is never "drak"`,
		"sut: {calls: {'c(n)': [\"if w == 'drak': emit e\"]}}\nmachines: {m: {init: a, arcs: [{from: [a], to: a, event: [e], do: [call c(1)]}]}}" + x: `w is never "drak"`,
		"    t: {do: [select x]}" + x:                                                 "not a feature",
		"    t: {tick: {budget: 1, to: [m]}}":                                         `no timed machine "m"`,
		"    t: {tick: {budget: 0}}":                                                  "must be at least 1",
		"defs: {a: b, b: a}":                                                          "uses itself: a -> b -> a",
		"vars: {x: {range: [3, 0]}}":                                                  "lowest value first",
		"vars: {x: {values: [1, a]}}":                                                 "is not a number",
		"vars: {x: {values: [1], init: 2}}":                                           `"2" is not among 1`,
		"vars: {x: {range: [0, 1000000]}}":                                            "the limit is 1000",
		"vars: {fault: {values: [1]}}":                                                "a meaning of its own",
		"constraints: [x > 5]\nvars: {x: {range: [0, 3]}}":                            "no initial variant",
		"risks: {boom: 2}":                                                            "no assertion has this label",
		"features: {tree: {a: {optional: [a]}}}":                                      "already taken",
		"features: {tree: {a: {}, b: {}}}":                                            "not in the tree",
		"sut: {calls: {c: [x = 1]}}" + x:                                              "handlers assign the variables of sut",
		"machines: {m: {series: []}}":                                                 "needs a series",
		"machines: {m: {series: [1], stepping: 2}}":                                   "applies only to a machine with zones",
		"rl: {observe: [sut.s]}\nsut: {vars: {s: {range: [0, 1]}}}":                   "may not observe",
		"sut: {vars: {s: {range: [0, 1]}}, calls: {c: [sut.s = mode == 'a']}}" + mode: "the oracle's expectation",
		"machines: {m: {init: a, arcs: [{from: [a], to: a}]}}":                        "either after or event",
		"machines: {m: {init: a, arcs: [{from: [a, c], to: a, after: 1}]}}":           `never reaches a state "c"`,
		"machines: {m: {init: a, usage: {a: {a: 1}}, zones: {a: {x: [0, 2], y: [0, 2]}, b: {x: [1, 3], y: [1, 3]}}}}": "overlaps a",
	} {
		_, err := scenario.Load(written(t, coin+text))
		if got := fmt.Sprint(err); !strings.Contains(got, "model.yaml:7: ") || !strings.Contains(got, want) {
			t.Errorf("%s\ngives %s, want %s", text, got, want)
		}
	}
}

func TestWhatMayBeMeantIsWarnedOf(t *testing.T) {
	const machine = "machines: {m: {init: sonar, arcs: [{from: [sonar], to: %s, event: [murky], do: [%s]}]}}\n"
	for text, want := range map[string][]string{
		fmt.Sprintf(machine, "sonar", ""):                         {`arcs.0: nothing in the model emits "murky"`},
		fmt.Sprintf(machine, "sonar", "emit murky, emit arrived"): {`do.1: no arc takes "arrived"`},
		fmt.Sprintf(machine, "sonr", "emit murky"):                {`arcs.0: no arc leaves "sonr", and nothing else names it; did you mean "sonar"?`},
		"machines: {m: {series: [1, 2]}}":                         {"no transition ticks m"},
		fmt.Sprintf(machine, "done", "emit murky"):                nil,
		fmt.Sprintf(machine, "sonar2", "emit murky") + "defs: {'is(a, b)': a == b}\nconstraints: [\"m != 'sonar2' || !is(m, 'other')\"]": nil,
	} {
		config := written(t, coin+text)
		seated(t, config)
		if got := config.Warnings(); !slices.EqualFunc(got, want, strings.HasSuffix) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestAMistakeMetInPlayIsNeverAFinding(t *testing.T) {
	const x = "\nvars: {x: {range: [0, 3], init: 0}}"
	for text, want := range map[string]string{
		"    t: {do: [x = x + 4]}" + x:                   "model.yaml:7: net.transitions.t.do.0: x cannot be 4",
		"    t: {do: ['assert a: 1 / x > 0']}" + x:       "model.yaml:7: net.transitions.t.do.0: divides by zero",
		"    t: {do: [x = 2]}\nconstraints: [x < 2]" + x: `model.yaml:8: constraints.0: the model breaks its own rule "x < 2", with x=2`,
		"    t: {put: [p, p]}\n  bound: 2":               "model.yaml:7: net.transitions.t: takes tokens.p past net.bound",
		"    t: {do: [emit e]}\nmachines:\n  m: {init: a, arcs: [{from: [a], to: a, event: [e], do: [emit e, emit e]}]}": "its events, such as e, never settle",
	} {
		config := written(t, coin+text)
		p := seated(t, config)
		err := p.step(env.Action{Index: len(p.Mask) - 2})
		if !strings.Contains(fmt.Sprint(err), want) || len(p.Failures) > 0 {
			t.Errorf("%s\ngives %v and %v", text, err, p.Failures)
		}
		if x := explored(t, config); len(x.Failures) > 0 || len(x.Mistakes) != 1 || !strings.Contains(x.Mistakes[0].Error, want) {
			t.Errorf("%s\nexplores to %v and %v", text, x.Mistakes, x.Failures)
		}
	}
}

func TestLimits(t *testing.T) {
	skipIfShort(t)
	doubling, tangle, clauses := "defs:\n  d0: '1'\n", "vars:\n", "0"
	for i := range 40 {
		doubling += fmt.Sprintf("  d%d: d%d + d%d\n", i+1, i, i)
		tangle, clauses = tangle+fmt.Sprintf("  v%d: {range: [0, 1]}\n", i), clauses+fmt.Sprintf(" + v%d", i)
	}
	for text, want := range map[string]string{
		doubling: "more than the limit of 1000000 terms",
		tangle + "constraints: [" + clauses + " > 40]": "passed its limit",
	} {
		if _, err := scenario.Load(written(t, coin+text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	model, err := scenario.Load(written(t, coin+"    t: {do: [n = n + 1]}\nvars: {n: {range: [0, 1000000], init: 0}}"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := model.Explore(t.Context(), 500); !errors.Is(err, scenario.ErrTooLarge) || !strings.Contains(err.Error(), "500 states; n takes the most values") {
		t.Error(err)
	}
}
