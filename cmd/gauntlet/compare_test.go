package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

// comparisonOf runs compare within the test's own process, and returns the summary.json in dir.
func comparisonOf(t *testing.T, dir string, args ...string) *comparison.Result {
	t.Helper()
	if code := execute(t.Context(), append([]string{"gauntlet", "compare"}, args...), t.Output(), t.Output()); code != exitDone {
		t.Fatalf("%q: exit code %d", args, code)
	}
	result := &comparison.Result{}
	text, _ := os.ReadFile(filepath.Join(dir, "summary.json"))
	if err := json.Unmarshal(text, result); err != nil {
		t.Fatal(err)
	}
	return result
}

var butTimeAndPlace = cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Seconds" || p.Last().String() == ".Out" }, cmp.Ignore())

func TestAComparisonHoldsWhatSingleRunsFind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	table := comparisonOf(t, dir, "vacuum", "--testers", "qtable", "--seeds", "3", "--seed", "7", "--steps", "4050", "--set", "system.lanes=3", "--out", dir).Tables[0]
	if len(table.Groups) != 2 || len(table.Pairs) != 1 || table.Groups[0].Metric.Value < table.Groups[1].Metric.Value {
		t.Fatalf("%+v", table)
	}
	for _, group := range table.Groups {
		total := 0.0
		for i, run := range group.Runs {
			alone := summaryOf(t, "train", "vacuum", "--set", "tester="+group.Name, "--seed", 7+i, "--steps", 4050, "--set", "system.lanes=3", "--out", t.TempDir())
			if run.Metric != float64(alone.DistinctFailures) || !cmp.Equal(run.FirstFailureStep, alone.FirstFailureStep) || run.Steps != 4050 {
				t.Errorf("%+v, but alone %+v", run, alone.Tally)
			}
			total += run.Metric
		}
		if end := group.Curve[len(group.Curve)-1]; total == 0 || group.Metric.Value != total/3 || end.Step != 4050 || end.Estimate != group.Metric {
			t.Errorf("%s found %v in all, has the metric %v and ends at %v", group.Name, total, group.Metric, end)
		}
	}
}

func TestMoreSeedsOnResumingEqualThatManyFromTheStart(t *testing.T) {
	t.Parallel()
	whole, grown := t.TempDir(), t.TempDir()
	config := writeConfig(t, "{system: vacuum, tester: qtable, steps: 2000, compare: {seeds: 2}}")
	want := comparisonOf(t, whole, config, "--seeds", "4", "--metric", "first_failure_step", "--jobs", "3", "--out", whole)
	comparisonOf(t, grown, config, "--jobs", "1", "--out", grown)
	got := comparisonOf(t, grown, "--resume", grown, "--seeds", "4", "--metric", "first_failure_step")
	if diff := cmp.Diff(want, got, butTimeAndPlace); diff != "" || got.Better != "lower" {
		t.Errorf("%s is better; %s", got.Better, diff)
	}
}

func TestPythonLoadsAComparisonAndRunsTheNotebook(t *testing.T) {
	peertest.Python(t)
	dir := t.TempDir()
	comparisonOf(t, dir, "vacuum", "--testers", "qtable", "--seeds", "3", "--steps", "3000", "--out", dir,
		"--grid", "system.controller=[early, late]", "--grid", "tester.discount=[0.5, 0.9]")
	t.Setenv("PYTHONPATH", filepath.Join(peertest.Root(), "python"))
	t.Setenv("GAUNTLET_COMPARISON", dir)
	peertest.RunPython(t, "testdata/load_comparison.py", dir)
}
