package comparison

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func FuzzFolder(f *testing.F) {
	const summary = `{"status":"finished","steps":9,"seconds":1,"distinct_failures":2,"first_failure_step":null,"phases":[{"failures":1}]}`
	for _, seeds := range []string{"1", "1000000000000", "0"} {
		f.Add(`{"seeds":`+seeds+`,"metric":"phases.0.failures","better":"auto","also":["first_failure_step"],"replays":5,"first_seed":1,
"tables":[{"steps":9,"groups":[{"name":"random","dir":"a"},{"name":"dqn","dir":"a"}]}]}`, summary)
	}
	dir := f.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "a", "seed-1"), 0o777); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, planned, summary string) {
		if err := cmp.Or(os.WriteFile(filepath.Join(dir, PlanFile), []byte(planned), 0o666), os.WriteFile(filepath.Join(dir, "a", "seed-1", "summary.json"), []byte(summary), 0o666)); err != nil {
			t.Fatal(err)
		}
		plan, err := ReadPlan(dir)
		if err != nil {
			return
		}
		for _, task := range plan.Tasks() {
			if !filepath.IsLocal(task.Dir) {
				t.Fatalf("a run would be in %s", task.Dir)
			}
		}
		if result, err := plan.Gather(dir); err == nil {
			if _, err := json.Marshal(result); err != nil {
				t.Fatal(err)
			}
		}
	})
}
