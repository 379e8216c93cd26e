package compare

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/version"
)

// Report writes the page of a comparison, finished or not.
func Report(dir string) error {
	f := folder.At(dir)
	return f.WriteReport(func() error { return reportOnComparison(f) })
}

func reportOnComparison(f *folder.Folder) error {
	plan, err := comparison.ReadPlan(f.Dir)
	result := &comparison.Result{}
	if err = cmp.Or(err, f.ReadSummary(result)); err != nil {
		return input.Blame(err)
	}
	unfinished := len(result.Seeds) < plan.Seeds
	if len(result.Seeds) == 0 {
		// Only the seeds that every tester has played make a fair comparison.
		if next := slices.IndexFunc(plan.Tasks(), func(task comparison.Task) bool { return !task.IsDone(f.Dir) }); next >= 0 {
			plan.Seeds = int(plan.Tasks()[next].Seed - plan.FirstSeed)
		}
		if result.Metric, result.Better = plan.Metric, plan.Better; plan.Seeds > 0 {
			if result, err = plan.Gather(f.Dir); err != nil {
				return input.Blame(err)
			}
		}
		result.Version = version.Number
	}
	return report.WriteComparison(f.Dir, result, unfinished)
}
