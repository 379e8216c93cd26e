package comparison

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// scripted does, for an episode's seed, what its script lists: "+x" fails with the
// signature x, and "?x" does so every other time.
type scripted struct {
	script       map[int64][]string
	seed, resets int64
}

func (s *scripted) Reset(start env.Start, out *env.State) error {
	s.seed, s.resets = start.Seed, s.resets+1
	out.Mask[0] = !slices.Contains(s.script[s.seed], "forbid")
	return nil
}

func (s *scripted) Step(_ env.Action, out *env.State) error {
	for _, event := range s.script[s.seed] {
		if event[0] == '+' || event[0] == '?' && s.resets%2 == 0 {
			out.Fail(0, event[1:])
		} else if event == "crash" {
			out.End, out.Cause = env.Lost, "it crashed"
		}
	}
	return nil
}

func TestReplaysDecideTheFateOfAFailure(t *testing.T) {
	type row struct {
		signature, foundIn string
		old, new           []string
		want               Fate
	}
	rows := []row{
		{"mended", Old, []string{"+mended"}, nil, Fixed},
		{"regressed", New, nil, []string{"+regressed"}, Introduced},
		{"missed in new", Old, []string{"+missed in new"}, []string{"+missed in new"}, Persisting},
		{"missed in old", New, []string{"+missed in old"}, []string{"+missed in old"}, Persisting},
		{"rarer", Old, []string{"+rarer"}, []string{"?rarer"}, Persisting},
		{"half mended", Old, []string{"+half mended"}, nil, Persisting},
		{"half mended", Old, []string{"+half mended"}, []string{"+half mended"}, Persisting},
		{"moved", Old, []string{"+moved"}, []string{"+elsewhere"}, Changed},
		{"elsewhere", Old, []string{"+elsewhere"}, nil, Persisting},
		{"accompanied", Old, []string{"+accompanied", "+company"}, []string{"+company"}, Fixed},
		{"unsteady", Old, []string{"?unsteady"}, nil, Flaky},
		{"once", New, nil, nil, Flaky},
		{"forbidden", Old, []string{"+forbidden"}, []string{"forbid"}, Inapplicable},
		{"fatal", Old, []string{"+fatal"}, []string{"crash"}, Inapplicable},
	}
	dir, want := t.TempDir(), map[string]Fate{}
	scripts := map[string]map[int64][]string{Old: {}, New: {}}
	for i, r := range rows {
		scripts[Old][int64(i)], scripts[New][int64(i)], want[r.signature] = r.old, r.new, r.want
		c := &cases.Case{Version: cases.Version, Failure: "fault", Signature: r.signature, Seed: int64(i), Actions: []cases.Action{{}}}
		file := filepath.Join(dir, r.foundIn, "seed-0", "failures", fmt.Sprint(i, ".json"))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), atomicfile.Write(file, c.Write)); err != nil {
			t.Fatal(err)
		}
	}
	plan := &Plan{Options: Options{Seeds: 1, Replays: 4}, Tables: []PlannedTable{
		{Side: New, Groups: []PlannedGroup{{Dir: New}}}, {Side: Old, Groups: []PlannedGroup{{Dir: Old}}},
	}}
	spec := &env.Spec{
		Observation: []env.Field{{Name: "x"}}, Actions: env.Actions{Names: []string{"act", "wait"}},
		Failures: []env.FailureKind{{Name: "fault", Risk: 1}},
	}
	changes, err := plan.Track(t.Context(), dir, func(_ context.Context, group *PlannedGroup) (env.Game, error) {
		return env.Copies(spec, 1, func() env.Lane { return &scripted{script: scripts[group.Dir]} }), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]Fate{}
	for _, change := range changes[0].Failures {
		got[change.Signature] = change.Fate
		t.Log(change.Signature, ": ", change.Evidence)
	}
	if diff := cmp.Diff(want, got); diff != "" || changes[0].Counts[Persisting] != 5 {
		t.Errorf("%v; %s", changes[0].Counts, diff)
	}
}
