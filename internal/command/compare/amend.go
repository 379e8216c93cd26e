package compare

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// computingKeys may change for the runs that are still to be made.
var computingKeys = []string{"backend", "device", "kernel", "threads"}

// amend applies the flags of a resumed comparison to its plan.
func amend(plan *comparison.Plan, dir string, overrides []setup.Override) error {
	var computing, options []setup.Override
	for _, o := range overrides {
		switch {
		case setup.Within(o.Key, computingKeys):
			computing = append(computing, o)
		case setup.Within(o.Key, []string{"compare.seeds", "compare.metric", "compare.better", "compare.also", "compare.replays"}):
			options = append(options, o)
		default:
			return input.Errorf("%s: %s cannot change when a comparison is resumed; only compare.seeds, metric, better, also and replays can, and %s", o.Flag, o.Key, strings.Join(computingKeys, ", "))
		}
	}
	amended := struct {
		Compare comparison.Options `yaml:"compare"`
	}{plan.Options}
	document, err := setup.DecodeFlags(filepath.Join(dir, comparison.PlanFile), options, &amended)
	if err != nil {
		return err
	}
	plan.Options = amended.Compare
	if err := document.Locate(setting.Under("compare", checkOptions(plan))); err != nil || len(computing) == 0 {
		return err
	}
	return recompute(plan, dir, computing)
}

// recompute changes what computes the networks of every group.
func recompute(plan *comparison.Plan, dir string, overrides []setup.Override) error {
	// before has, for each new setting, the one that it replaces.
	before := map[setup.Computing]setup.Computing{}
	for _, table := range plan.Tables {
		for i := range table.Groups {
			group := &table.Groups[i]
			was, err := groupJob(dir, group)
			if err != nil {
				return err
			}
			job, err := groupJob(dir, group, overrides...)
			if err != nil {
				return err
			}
			if other, seen := before[job.Computing]; seen && other != was.Computing {
				return input.Errorf("%s: the comparison sets several values of %s against each other, and this would make them one", overrides[0].Flag, overrides[0].Key)
			}
			text, err := config.Marshal(job.Config)
			if err != nil {
				return err
			}
			before[job.Computing], group.Config = was.Computing, string(text)
		}
	}
	return nil
}

// catchUp returns the changes that give a run which has begun the back end that its group has now.
func catchUp(run, group setup.Computing) (changes []setup.Override) {
	if group.Threads = cmp.Or(group.Threads, run.Threads); group == run {
		return nil
	}
	for i, value := range []string{group.Backend, group.Device, group.Kernel, strconv.Itoa(group.Threads)} {
		changes = append(changes, setup.Override{Flag: "--resume", Key: computingKeys[i], Value: value})
	}
	return changes
}
