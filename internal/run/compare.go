package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

// Compare plans a comparison into a new folder, makes its runs, so many at a time, and
// gathers them.
func Compare(ctx context.Context, name string, overrides []Override, dir string, jobs int, watcher Watcher) (*comparison.Result, error) {
	if err := refuseUsed(dir); err != nil {
		return nil, err
	}
	plan, err := PlanComparison(ctx, name, overrides)
	if err != nil {
		return nil, err
	}
	f, err := claimComparison(dir, plan)
	if err != nil {
		return nil, err
	}
	defer f.release()
	return f.compare(ctx, plan, jobs, watcher)
}

// claimComparison locks a new folder and gives it all that the plan's runs start from.
func claimComparison(dir string, plan *comparison.Plan) (*folder, error) {
	return claimFolder(dir, func(*folder) error { return cmp.Or(plan.Write(dir), keepWarmStarts(dir, plan)) })
}

// ResumeComparison makes the runs that a comparison's folder still lacks, and gathers them.
func ResumeComparison(ctx context.Context, dir string, overrides []Override, jobs int, watcher Watcher) (*comparison.Result, error) {
	f, plan, err := reopenComparison(ctx, dir, overrides)
	if err != nil {
		return nil, err
	}
	defer f.release()
	if err := leaveSlurm(ctx, dir); err != nil {
		return nil, err
	}
	if err := plan.Write(dir); err != nil {
		return nil, err
	}
	return f.compare(ctx, plan, jobs, watcher)
}

// reopenComparison locks a comparison's folder and returns its amended plan, not yet written.
func reopenComparison(ctx context.Context, dir string, overrides []Override) (*folder, *comparison.Plan, error) {
	plan, err := comparison.ReadPlan(dir)
	if err != nil {
		return nil, nil, InputError{err}
	}
	f, err := lockFolder(dir)
	if err != nil {
		return nil, nil, err
	}
	if err = amend(plan, f.path(comparison.PlanFile), overrides); err == nil {
		err = refuseChangedSystems(ctx, plan, dir)
	}
	if err != nil {
		f.release()
		return nil, nil, err
	}
	return f, plan, nil
}

// amend applies the flags of a resumed comparison to its plan.
func amend(plan *comparison.Plan, name string, overrides []Override) error {
	document, err := config.Parse(name, ".", []byte("{}"))
	if err != nil {
		return err
	}
	for _, o := range overrides {
		if !within(o.Key, []string{"compare.seeds", "compare.metric", "compare.better", "compare.also", "compare.replays"}) {
			return Inputf("%s: %s cannot change when a comparison is resumed; only compare.seeds, metric, better, also and replays can", o.Flag, o.Key)
		}
		if err := document.SetFlag(o.Flag, o.Key, o.Value); err != nil {
			return err
		}
	}
	amended := struct {
		Compare comparison.Options `yaml:"compare"`
	}{plan.Options}
	if err := document.Decode(&amended, nil); err != nil {
		return err
	}
	plan.Options = amended.Compare
	return document.Locate(setting.Under("compare", checkOptions(plan)))
}

// refuseChangedSystems keeps runs of two builds of a system from being pooled.
func refuseChangedSystems(ctx context.Context, plan *comparison.Plan, dir string) error {
	checked := map[*comparison.PlannedGroup]bool{}
	for _, task := range plan.Tasks() {
		if checked[task.Group] || task.IsDone(dir) {
			continue
		}
		checked[task.Group] = true
		game, err := openGroup(ctx, dir, task.Group)
		if err != nil {
			return err
		}
		_ = game.Close()
	}
	return nil
}

func groupJob(dir string, group *comparison.PlannedGroup) (*Job, error) {
	document, err := config.Parse(fmt.Sprintf("the config of %s in %s", group.Name, filepath.Join(dir, comparison.PlanFile)), dir, []byte(group.Config))
	if err != nil {
		return nil, err
	}
	job, err := decode(document, nil)
	if err == nil {
		job.warmCopy = job.sharedCopy(dir)
	}
	return job, err
}

// openGroup starts one lane of a group's system, which must still be the planned version.
func openGroup(ctx context.Context, dir string, group *comparison.PlannedGroup) (env.Game, error) {
	job, err := groupJob(dir, group)
	if err != nil {
		return nil, err
	}
	game, err := job.open(ctx)
	if err != nil {
		return nil, err
	}
	if version := game.Spec().Version; version != group.SystemVersion {
		_ = game.Close()
		return nil, Inputf("the system's version is now %q, but the comparison began with %q; start a new one", version, group.SystemVersion)
	}
	return game, nil
}

// MakeRun makes one run of the comparison in dir, or goes on with it. It uses so many
// threads unless the config says otherwise.
func MakeRun(ctx context.Context, dir string, task comparison.Task, threads int, watcher Watcher) (_ *Summary, err error) {
	defer CatchDeviceFailure(&err)
	out := filepath.Join(dir, task.Dir)
	if _, err := os.Stat(filepath.Join(out, configFile)); err == nil {
		return Resume(ctx, out, nil, watcher)
	}
	job, err := groupJob(dir, task.Group)
	if err != nil {
		return nil, err
	}
	job.repeated = task.Seed != job.Seed
	if job.Seed = task.Seed; job.Threads == 0 {
		job.Threads = threads
	}
	return Train(ctx, job, out, watcher)
}

func (f *folder) compare(ctx context.Context, plan *comparison.Plan, jobs int, watcher Watcher) (*comparison.Result, error) {
	var result *comparison.Result
	err := runTasks(ctx, f.dir, plan, jobs, watcher)
	if err == nil {
		result, err = f.gather(ctx, plan)
	}
	return result, f.adviseResuming(err)
}

func (f *folder) adviseResuming(err error) error {
	switch {
	case errors.As(err, new(*comparison.MetricError)):
		return Inputf("%w; name another metric with --resume, which keeps the runs", err)
	case err != nil && (!IsInput(err) || errors.As(err, new(slurm.Refusal))):
		return fmt.Errorf("%w; go on with --resume %s", err, f.dir)
	}
	return err
}

// gather turns the finished runs into the comparison's summary.
func (f *folder) gather(ctx context.Context, plan *comparison.Plan) (*comparison.Result, error) {
	result, err := plan.Gather(f.dir)
	if err != nil {
		return nil, err
	}
	result.Version = Version
	result.Changes, err = plan.Track(ctx, f.dir, func(ctx context.Context, group *comparison.PlannedGroup) (env.Game, error) {
		return openGroup(ctx, f.dir, group)
	})
	if err != nil {
		return nil, err
	}
	if err := f.writeSummary(result); err != nil {
		return nil, err
	}
	return result, f.writeReport()
}
