package comparison

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLowerIsBetterAndMissingFailuresAreCensored(t *testing.T) {
	dir := t.TempDir()
	plan := &Plan{
		Options: Options{Seeds: 4, Metric: "phases.1.first_failure_step", Better: "auto", Also: []string{"steps"}},
		Tables:  []PlannedTable{{Steps: 100, Groups: []PlannedGroup{{Name: Baseline}, {Name: "keen"}}}},
	}
	plan.AssignDirs()
	firsts := map[string][]any{Baseline: {"null", 90, "null", "null"}, "keen": {10, 40, 20, 30}}
	for _, task := range plan.Tasks() {
		summary := fmt.Sprintf(`{"status": "finished", "steps": 90, "seconds": 1, "first_failure_step": %v,
			"phases": [{"first_failure_step": 1}, {"first_failure_step": %[1]v}]}`, firsts[task.Group.Name][task.Seed])
		run := filepath.Join(dir, task.Dir)
		if err := errors.Join(os.MkdirAll(run, 0o777), os.WriteFile(filepath.Join(run, "summary.json"), []byte(summary), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	result, err := plan.Gather(dir)
	if err != nil {
		t.Fatal(err)
	}
	keen, random, pair := result.Tables[0].Groups[0], result.Tables[0].Groups[1], result.Tables[0].Pairs[0]
	want := []any{"keen", 25.0, 101.0, 90.0, new(int64(20)), (*int64)(nil), 3, "keen", 1.0, 2.0 / 70, true}
	got := []any{
		keen.Name, keen.Metric.Value, random.Metric.Value, keen.Also["steps"].Value,
		keen.FirstFailure.Median, random.FirstFailure.Median, random.FirstFailure.Censored,
		pair.A, pair.Probability.Value, pair.P, pair.Significant,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	plan.Metric = "phases.2.first_failure_step"
	if _, err := plan.Gather(dir); !errors.As(err, new(*MetricError)) {
		t.Errorf("a phase that never ran gave %v", err)
	}
}

func TestEveryNameGetsAFolderOfItsOwnInsideTheComparison(t *testing.T) {
	plan := &Plan{Tables: []PlannedTable{{Groups: []PlannedGroup{{Name: "A b"}, {Name: "a/b"}, {Name: ".."}, {Name: "新"}}}}}
	plan.AssignDirs()
	for i, want := range []string{"runs/a-b", "runs/a-b-2", "runs/unnamed", "runs/unnamed-2"} {
		if group := plan.Tables[0].Groups[i]; group.Dir != want {
			t.Errorf("%q is in %q, not %q", group.Name, group.Dir, want)
		}
	}
}
