package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/gauntlet/gauntlet/internal/config"
)

var mistakes = []struct{ text, want string }{
	{"# nothing\n", "c.yaml: the config is empty"},
	{"steps: 5", "c.yaml: system.kind: is required; choose from process, grid"},
	{"system:\n  width: 3", "c.yaml:1: system.kind: is required"},
	{"systm: grid", `c.yaml:1: systm: unknown key; did you mean "system"?`},
	{"system:\n  knd: grid", `c.yaml:2: system.knd: unknown key; did you mean "kind"?`},
	{"system: gird", `c.yaml:1: system.kind: "gird" is unknown; did you mean "grid"?`},
	{"system:\nkind: grid", "c.yaml:2: kind: belongs under system or under tester"},
	{inGrid + "width: 3", "c.yaml:3: width: belongs under system"},
	{inGrid + "  steps: 3", "c.yaml:3: system.steps: belongs at the top level"},
	{onGrid + "tester: {kind: dfp, weight: 1}", "c.yaml:2: tester.weight: belongs under tester.goal"},
	{onGrid + "tester: {kind: random, rate: 1}", "c.yaml:2: tester.rate: applies to dqn and dfp, not to random"},
	{onGrid + "tester.kind: dqn", "c.yaml:2: tester.kind: dots join keys only in --set"},
	{onGrid + `"a\e[0m\n": 1`, `c.yaml:2: a\x1b[0m\n: unknown key`},
	{onGrid + "steps: 1\nsteps: 2", "c.yaml:3: steps: is given twice, first on line 2"},
	{onGrid + "---\nsteps: 1", "c.yaml:2: a second document starts here"},
	{"- a", `c.yaml:1: needs lines of the form "key: value", not a list`},

	{onGrid + "steps:", "c.yaml:2: steps: has no value; give it a whole number, or remove it"},
	{onGrid + "tester:", "c.yaml:2: tester: has no value"},
	{inGrid + "  slip:", "c.yaml:3: system.slip: has no value"},
	{inProcess + "  name: null", "c.yaml:3: system.name: needs text, not null"},
	{onGrid + "steps: 0", "c.yaml:2: steps: must be at least 1, not 0"},
	{onGrid + "steps: 1.5", `c.yaml:2: steps: needs a whole number, not "1.5"`},
	{onGrid + "steps: 1e19", `c.yaml:2: steps: "1e19" is out of range`},
	{onGrid + "checkpoint: {keep: 256}", `c.yaml:2: checkpoint.keep: "256" is out of range`},
	{inGrid + "  slip: 1e39", `c.yaml:3: system.slip: "1e39" is out of range`},
	{inGrid + "  slip: .nan", `c.yaml:3: system.slip: needs a finite number, not ".nan"`},
	{inGrid + "  wrap: 2", `c.yaml:3: system.wrap: needs true or false, not "2"`},
	{onGrid + "time_limit: 1 30s", "c.yaml:2: time_limit: needs a duration such as 30s"},
	{onGrid + "steps: [1]", "c.yaml:2: steps: needs a whole number, not a list"},
	{onGrid + "checkpoint: 5", `c.yaml:2: checkpoint: needs indented keys, not "5"`},
	{inGrid + "  routes:\n  - [[1, 2, 3]]", "c.yaml:4: system.routes.0.0: needs 2 values, not 3"},
	{inProcess + "  command: python3 'my sut.py' -n", "c.yaml:3: system.command: needs a list, as in [python3, 'my sut.py', -n]"},
	{onGrid + "tester:\n  kind: dqn\n  loss: hubber", `c.yaml:4: tester.loss: "hubber" is unknown; did you mean "huber"?`},

	{onGrid + "steps: 10,000", `c.yaml:2: steps: the comma in "10,000" is ambiguous`},
	{onGrid + "steps: 10.000", `c.yaml:2: steps: "10.000" may be a fraction or thousands`},
	{inGrid + "  slip: 0,5", `c.yaml:3: system.slip: the comma in "0,5" is ambiguous`},
	{inGrid + "  signature: {x: 0,5}", `c.yaml:3: system.signature: "0,5" may be one number or two`},
	{onGrid + "tester: {kind: dqn, hidden: [1,000]}", `c.yaml:2: tester.hidden: "1,000" may be one number or two`},
	{onGrid + "tester: {kind: dqn, hidden: [1,500, 20]}", `c.yaml:2: tester.hidden: "1,500" may be one number or two`},
	{inProcess + "  name: “a”", `c.yaml:3: system.name: "“a”" has curly quotes`},
	{"system:\n\u00a0\u00a0kind: grid", `c.yaml:2: "\u00a0\u00a0kind" holds a non-breaking`},
	{onGrid + "steps:\u00a05\nseed: 1", `c.yaml:2: "steps:\u00a05" holds a non-breaking`},
	{inProcess + `  dir: "C:\Users"`, "c.yaml:3: a backslash in double quotes"},
	{inProcess + `  command: ["C:\temp\run"]`, "c.yaml:3: system.command.0: a backslash in double quotes"},
	{inProcess + `  dir: "runs\new"`, `c.yaml:3: system.dir: "runs\new" holds a control character`},
	{inProcess + "  name: !env NAME", `c.yaml:3: system.name: the tag "!env" has no meaning`},
	{inProcess + "  name: caf\xe9 noir", "c.yaml:3: holds a character that is not UTF-8"},
	{"system:\n\tkind: grid", "c.yaml:2: is indented with a tab"},
	{onGrid + "steps:5\nseed: 1", `c.yaml:2: needs the form "key: value"`},
	{"system:\n  kind:grid", `c.yaml:1: system.kind: "kind:grid" is unknown; a key is followed by a colon and a space`},
	{inGrid + "    width: 3", "c.yaml:3: a key cannot start here"},
	{inGrid + " width: 3", "c.yaml:3: does not line up"},
	{inProcess + "  command: [a, b\nsteps: 1", "c.yaml:3: a list opens here"},
	{inProcess + "  name: 'a\nsteps: 1\n", "c.yaml:3: a quote opens here"},
	{"```yaml\n" + onGrid, "c.yaml:1: is a Markdown code fence"},
	{"// a note\n{}", `c.yaml:1: a comment starts with "#"`},
	{inProcess + `  name: "\ud83d\ude00"`, "c.yaml:3: holds an invalid or paired"},
	{onGrid + "<<: 3", "c.yaml:2: <<: needs the alias of a section"},
	{"a: &a [*a]", "c.yaml:1: nesting is deeper than the limit of 32"},
}

func TestMistakesInFiles(t *testing.T) {
	for _, c := range mistakes {
		_, err := read(c.text)
		wantError(t, err, c.want)
	}
}

func TestMistakesInFlags(t *testing.T) {
	for _, c := range []struct{ text, sets, want string }{
		{onGrid, "steps", `--set: needs key.path=value, not "steps"`},
		{onGrid, "a..b=1", `--set: "a..b" is not a key`},
		{onGrid, "steps=", "--set: steps: has no value"},
		{onGrid, "steps=[", "--set: steps: "},
		{onGrid, "step=1", `--set: step: unknown key; did you mean "steps"?`},
		{onGrid, "system.width=101", "--set: system.width: must be at most 100"},
		{onGrid + "steps: 1", "steps.x=1", "--set: steps: needs a whole number, not keys"},
		{inGrid + "  signature: {x: 1}", "system.signature=2", "--set: system.signature: needs indented keys"},
		{onGrid, "tester=dqn tester.hidden.5=1", `--set: tester.hidden: has no position "5"`},
		{withDQN, "tester.hidden.5=1", `--set: tester.hidden: has no position "5"`},
		{withDQN, "tester.rate=1 tester=random", "--set: tester.rate: applies to dqn and dfp, not to random"},
		{withDQN, "tester.hidden.0=1 tester=random", "c.yaml:5: tester.hidden: applies to"},
		{withDQN + "  goal: []", "tester=dqn", "c.yaml:7: tester.goal: applies to dfp, not to dqn"},
		{withDQN + "  nonsense: 1", "tester=random", "c.yaml:7: tester.nonsense: unknown key"},
	} {
		_, err := read(c.text, strings.Fields(c.sets)...)
		wantError(t, err, c.want)
	}
}

func TestLimits(t *testing.T) {
	var doubling strings.Builder
	for i := range 30 {
		fmt.Fprintf(&doubling, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{
		"limit of 1 MiB":    strings.Repeat("#", 1<<20+1),
		"limit of 32":       strings.Repeat("[", 40) + strings.Repeat("]", 40),
		"limit of 100000":   "a0: &a0 x\n" + doubling.String(),
		"at most 256 bytes": strings.Repeat("k", 257) + ": 1",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range mistakes {
		f.Add(c.text, "seed=1")
	}
	f.Add(withDQN, "tester.hidden.2=3")
	f.Add(onGrid+"tester: {kind: dfp, goal: [&a {inside: {x: [a, b]}}, {<<: [*a]}]}", "tester=dqn")
	f.Fuzz(func(t *testing.T, text, assignment string) {
		result, err := read(text, assignment)
		if err == nil {
			if _, err := config.Plain(result); err != nil {
				t.Fatal(err)
			}
		} else if _, ok := errors.AsType[*config.Error](err); !ok || strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Fatalf("got %q (%T)", err, err)
		}
	})
}
