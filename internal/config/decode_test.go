package config_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	onGrid    = "system: grid\n"
	inGrid    = "system:\n  kind: grid\n"
	inProcess = "system:\n  kind: process\n"
	withDQN   = onGrid + "tester:\n  kind: dqn\n  rate: 0.5\n  hidden: [1, 2]\n  loss: squared\n"
)

func TestValues(t *testing.T) {
	steps := func(r run) any { return r.Steps }
	limit := func(r run) any { return r.TimeLimit }
	options := func(r run) any { return r.System.Options }
	signature := func(r run) any { return r.System.Signature }
	tester := func(r run) any { return r.Tester.Options }
	for _, c := range []struct {
		text, sets string
		get        func(run) any
		want       any
	}{
		{onGrid, "", steps, int64(100)},
		{onGrid + "steps: 1e4", "", steps, int64(10000)},
		{onGrid + "steps: 1.0e4", "", steps, int64(10000)},
		{onGrid + "steps: 10_000", "", steps, int64(10000)},
		{onGrid + `steps: "10000"`, "", steps, int64(10000)},
		{onGrid + "steps: 010", "", steps, int64(10)},
		{onGrid + "steps: 0x1e", "", steps, int64(30)},
		{onGrid + "steps: 9007199254740993", "", steps, int64(9007199254740993)},
		{onGrid + "time_limit: 1h 30m", "", limit, 90 * time.Minute},
		{onGrid + "time_limit: 1.5", "", limit, 1500 * time.Millisecond},
		{inGrid + "  wrap: Yes\n  slip: 1e-3", "", options, &grid{Width: 8, Wrap: true, Slip: new(float32(0.001))}},
		{inGrid + "  wrap: off\n  slip: null\n  routes: [[[0,1], [2,3]]]", "", options, &grid{Width: 8, Routes: [][][2]int{{{0, 1}, {2, 3}}}}},
		{inProcess + "  command: [0.050, no, 1e4, null, 010]", "", options, &process{Command: []string{"0.050", "no", "1e4", "null", "010"}, Dir: configDir}},
		{inGrid + "  signature: {y: 2}", "", signature, map[string]float64{"y": 2}},
		{inGrid + "  signature: {}", "", signature, map[string]float64(nil)},
		{onGrid + "tester: dqn", "", tester, &dqn{learner{0.01, []int{64, 64}}, "huber"}},
		{onGrid + "tester: {kind: dfp, goal: [&a {inside: {x: [0.50, b]}, weight: 1}, {weight: 2, <<: *a}]}", "", tester, &dfp{Goal: []goal{
			{Inside: map[string][2]string{"x": {"0.50", "b"}}, Weight: 1}, {Inside: map[string][2]string{"x": {"0.50", "b"}}, Weight: 2},
		}}},

		{onGrid + "steps: 5", "steps=6 steps=7", steps, int64(7)},
		{onGrid, "system.width=3", options, &grid{Width: 3}},
		{onGrid, "system.signature.y=2", signature, map[string]float64{"x": 1, "y": 2}},
		{onGrid + "tester: dqn", "tester.hidden.1=8 tester.hidden.2=4", tester, &dqn{learner{0.01, []int{64, 8, 4}}, "huber"}},
		{onGrid, "tester=dfp tester.goal.0.weight=3", tester, &dfp{Goal: []goal{{Measurement: "margin", Weight: 3}}}},
		{withDQN, "tester.hidden.0=9 tester.hidden.2=3", tester, &dqn{learner{0.5, []int{9, 2, 3}}, "squared"}},
		{withDQN, "tester=random", tester, &struct{}{}},
		{withDQN, "tester.kind=random tester.kind=dfp tester.goal=[]", tester, &dfp{learner: learner{0.5, []int{1, 2}}}},
	} {
		t.Run(c.text+" "+c.sets, func(t *testing.T) {
			if got := c.get(mustRead(t, c.text, strings.Fields(c.sets)...)); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestSavedFormsAgree(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(withDQN)
	if err != nil {
		t.Fatal(err)
	}
	want := mustRead(t, withDQN)
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + withDQN,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(withDQN, "\n", "\r\n"),
		"empty documents": "---\n---\n" + withDQN + "---\n# the end\n",
		"version header":  "%YAML 1.2\n---\n" + withDQN,
		"JSON":            "{\n\t\"system\":\"grid\",\n\t\"tester\":{\"kind\":\"dqn\",\"rate\":0.5,\"hidden\":[1,2],\"loss\":\"squared\"}\n}",
	} {
		if got := mustRead(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestPaths(t *testing.T) {
	folder, home, working := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Chdir(working)
	file := filepath.Join(folder, "c.yaml")
	if err := os.WriteFile(file, []byte(inProcess+"  models: [a, builtin, ~/b, ~, /c]"), 0o600); err != nil {
		t.Fatal(err)
	}
	document, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	got := run{Tester: config.Choice{Kind: "auto"}, Steps: 1}
	if err := errors.Join(document.Set("system.models.5=d"), document.Decode(&got, kinds)); err != nil {
		t.Fatal(err)
	}
	want := &process{Dir: folder, Models: []string{folder + "/a", "builtin", home + "/b", home, "/c", working + "/d"}}
	if !reflect.DeepEqual(got.System.Options, want) {
		t.Errorf("got %+v, want %+v", got.System.Options, want)
	}
	_, err = config.Load("missing.yaml")
	wantError(t, err, "missing.yaml: cannot be read: no such file")
}

func TestHasAndLocate(t *testing.T) {
	document, err := config.Parse("c.yaml", "", []byte("tester: dqn\nsystem:\n  signature:\n    a.b: 1\n"))
	if err != nil {
		t.Fatal(err)
	}
	if err := document.SetFlag("--steps", "steps", "5"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		key, place string
		has        bool
	}{
		{"system.signature.a.b", "c.yaml:4", true},
		{"system.width", "c.yaml:2", false},
		{"tester.kind", "c.yaml:1", true},
		{"steps", "--steps", true},
		{"seed", "c.yaml", false},
	} {
		if document.Has(c.key) != c.has {
			t.Errorf("Has(%q) is not %v", c.key, c.has)
		}
		wrapped := fmt.Errorf("starting: %w", setting.Errorf(c.key, "is wrong"))
		wantError(t, document.Locate(wrapped), c.place+": "+c.key+": is wrong")
	}
	if document.Locate(nil) != nil || !errors.Is(document.Locate(io.EOF), io.EOF) {
		t.Error("Locate changed an error that blames no setting")
	}
}

func TestKindCannotHideCommonKey(t *testing.T) {
	document, err := config.Parse("c.yaml", "", []byte(onGrid))
	if err != nil {
		t.Fatal(err)
	}
	type clash struct {
		Lanes int `yaml:"lanes"`
	}
	err = document.Decode(&run{}, config.Kinds{"system": {{Name: "grid", Defaults: func() any { return &clash{} }}}})
	if err == nil || !strings.Contains(err.Error(), "two fields have the key system.lanes") {
		t.Errorf("got %v", err)
	}
}
