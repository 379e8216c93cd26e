package cases_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

func read(t *testing.T, text string) (*cases.Case, error) {
	path := filepath.Join(t.TempDir(), "case.json")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return cases.Read(path)
}

func TestRoundTripThroughWindows(t *testing.T) {
	want := &cases.Case{
		Version: cases.Version, Failure: "fall", Signature: "é \"x\"", Seed: 7, Start: map[string]float64{"x": 1},
		Actions: []cases.Action{{Index: 2}, {Vector: []float64{0.1 + 0.2, -1}}},
		Trace:   []cases.Moment{{Observation: []float64{1e-9}}, {Observation: []float64{2}, Measurements: []float64{3}}},
	}
	var file bytes.Buffer
	if err := want.Write(&file); err != nil {
		t.Fatal(err)
	}
	got, err := read(t, "\ufeff"+strings.ReplaceAll(file.String(), "\n", "\r\n"))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestBadCases(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"version\": 1,\n":                                       "case.json:3: is not JSON",
		`{"version": 2, "seed": 1, "novel": true}`:                   "use a newer Gauntlet",
		`{"steps": 100}`:                                             "is not a case",
		`{"version": 1, "seed": "1"}`:                                "seed: cannot be a string",
		`{"version": 1, "seed": 1, "failure": "f"}`:                  "at least one action",
		"{\"version\": 1, \"seed\": 1,\n\"actoins\": [1]}":           `case.json:2: actoins: unknown key; did you mean "actions"?`,
		`[{"version": 1}]`:                                           "is not a case, which is one JSON object",
		`{"version": 1, "seed": 1, "actions": ["left"]}`:             `the action "left" is neither`,
		`{"version": 1, "seed": 1, "actions": [null]}`:               "neither a whole number",
		`{"version": 1, "seed": -1, "failure": "f", "actions": [1]}`: "the seed must be",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestActionsAreFoundByName(t *testing.T) {
	c := &cases.Case{Failure: "fall", Actions: []cases.Action{{Index: 0}}, ActionNames: map[int]string{0: "left"}}
	failures := []env.FailureKind{{Name: "fall"}}
	actions, err := c.ActionsFor(&env.Spec{Failures: failures, Actions: env.Actions{Names: []string{"wait", "left"}}})
	if err != nil || actions[0].Index != 1 {
		t.Errorf("got %v, %v", actions, err)
	}
	if _, err := c.ActionsFor(&env.Spec{Failures: failures, Actions: env.Actions{Names: []string{"wait"}}}); err == nil {
		t.Error("an action that is gone was accepted")
	}
}

func TestAFullStoreKeepsTheRiskiestAndOneOfEachKind(t *testing.T) {
	spec := &env.Spec{Failures: []env.FailureKind{{Name: "../Scratch", Risk: 1}, {Name: "fire", Risk: 9}, {Name: "火", Risk: 0.5}}}
	dir := t.TempDir()
	store := cases.NewStore(dir, 4, spec, nil)
	for id, kind := range []int{0, 0, 0, 0, 0, 1, 1, 1, 1, 2} {
		build := func() *cases.Case { return &cases.Case{Failure: spec.Failures[kind].Name} }
		if _, err := store.Offer(kind, uint64(id), build); err != nil {
			t.Fatal(err)
		}
	}
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, strings.Replace(entry.Name(), "000000000000000", "", 1))
	}
	if diff := cmp.Diff([]string{"failure-9.json", "fire-5.json", "fire-6.json", "scratch-0.json"}, names); diff != "" {
		t.Error(diff)
	}
	if !strings.HasSuffix(store.Riskiest(), "5.json") {
		t.Errorf("the riskiest is %s", store.Riskiest())
	}
}

func TestLongCasesFillAStoreEarly(t *testing.T) {
	spec := &env.Spec{Observation: make([]env.Field, 100_000), Failures: []env.FailureKind{{Name: "fall", Risk: 1}}}
	store := cases.NewStore(t.TempDir(), 1000, spec, nil)
	for id := range uint64(10) {
		if _, err := store.Offer(0, id, func() *cases.Case { return &cases.Case{Trace: make([]cases.Moment, 100)} }); err != nil {
			t.Fatal(err)
		}
	}
	if store.Len() != 2 {
		t.Errorf("it holds %d cases", store.Len())
	}
}
