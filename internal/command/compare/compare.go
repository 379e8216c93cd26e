// Package compare plans a comparison from a config, and makes its runs.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/slurm"
	"github.com/gauntlet/gauntlet/internal/version"
)

// Start plans a comparison into a new folder, makes its runs, so many at a time, and
// gathers them.
func Start(ctx context.Context, name string, overrides []setup.Override, dir string, jobs int, watcher run.Watcher) (*comparison.Result, error) {
	if err := folder.RefuseUsed(dir); err != nil {
		return nil, err
	}
	plan, err := Plan(ctx, name, overrides, false)
	if err != nil {
		return nil, err
	}
	f, err := Claim(dir, plan)
	if err != nil {
		return nil, err
	}
	defer f.Release()
	return complete(ctx, f, plan, jobs, watcher)
}

// Claim locks a new folder and gives it all that the plan's runs start from.
func Claim(dir string, plan *comparison.Plan) (*folder.Folder, error) {
	return folder.Claim(dir, func(*folder.Folder) error { return cmp.Or(plan.Write(dir), keepWarmStarts(dir, plan)) })
}

// Resume makes the runs that a comparison's folder still lacks, and gathers them.
func Resume(ctx context.Context, dir string, overrides []setup.Override, jobs int, watcher run.Watcher) (*comparison.Result, error) {
	f, plan, err := Reopen(ctx, dir, overrides)
	if err != nil {
		return nil, err
	}
	defer f.Release()

	if err := plan.Write(dir); err != nil {
		return nil, err
	}
	return complete(ctx, f, plan, jobs, watcher)
}

// Reopen locks a comparison's folder and returns its amended plan, not yet written.
func Reopen(ctx context.Context, dir string, overrides []setup.Override) (*folder.Folder, *comparison.Plan, error) {
	plan, err := comparison.ReadPlan(dir)
	if err != nil {
		return nil, nil, input.Blame(err)
	}
	f, err := folder.Lock(dir)
	if err != nil {
		return nil, nil, err
	}
	if err = amend(plan, dir, overrides); err == nil {
		err = refuseChangedSystems(ctx, plan, dir)
	}
	if err != nil {
		f.Release()
		return nil, nil, err
	}
	return f, plan, nil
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

func groupJob(dir string, group *comparison.PlannedGroup, overrides ...setup.Override) (*setup.Job, error) {
	document, err := config.Parse(fmt.Sprintf("the config of %s in %s", group.Name, filepath.Join(dir, comparison.PlanFile)), dir, []byte(group.Config))
	if err != nil {
		return nil, err
	}
	job, err := setup.Decode(document, overrides)
	if err == nil {
		job.WarmCopy = sharedCopy(job, dir)
	}
	return job, err
}

// openGroup starts one lane of a group's system, which must still be the planned version.
func openGroup(ctx context.Context, dir string, group *comparison.PlannedGroup) (env.Game, error) {
	job, err := groupJob(dir, group)
	if err != nil {
		return nil, err
	}
	game, err := job.OpenGame(ctx)
	if err != nil {
		return nil, err
	}
	if version := game.Spec().Version; version != group.SystemVersion {
		_ = game.Close()
		return nil, input.Errorf("the system's version is now %q, but the comparison began with %q; start a new one", version, group.SystemVersion)
	}
	return game, nil
}

// makeRun makes one run of the comparison in dir, or goes on with it. It uses so many
// threads unless the config says otherwise.
func makeRun(ctx context.Context, dir string, task comparison.Task, threads int, watcher run.Watcher) (_ *run.Summary, err error) {
	defer setup.CatchDeviceFailure(&err)
	out := filepath.Join(dir, task.Dir)
	job, err := groupJob(dir, task.Group)
	if err != nil {
		return nil, err
	}
	if folder.At(out).Has(folder.ConfigFile) {
		begun, err := setup.LoadRun(out, nil)
		if err != nil {
			return nil, err
		}
		return run.Resume(ctx, out, catchUp(begun.Computing, job.Computing), job, watcher)
	}
	job.Repeated = task.Seed != job.Seed
	if job.Seed = task.Seed; job.Threads == 0 {
		job.Threads = threads
	}
	return run.Train(ctx, job, out, watcher)
}

func complete(ctx context.Context, f *folder.Folder, plan *comparison.Plan, jobs int, watcher run.Watcher) (*comparison.Result, error) {
	var result *comparison.Result
	err := runTasks(ctx, f.Dir, plan, jobs, watcher)
	if err == nil {
		result, err = Gather(ctx, f, plan)
	}
	return result, AdviseResuming(f, err)
}

// AdviseResuming adds to an error how the runs made so far can be used.
func AdviseResuming(f *folder.Folder, err error) error {
	switch {
	case errors.As(err, new(*comparison.MetricError)):
		return input.Errorf("%w; name another metric with --resume, which keeps the runs", err)
	case err != nil && (!input.Is(err) || errors.As(err, new(slurm.Refusal))):
		return fmt.Errorf("%w; go on with --resume %s", err, f.Dir)
	}
	return err
}

// Gather turns the finished runs into the comparison's summary.
func Gather(ctx context.Context, f *folder.Folder, plan *comparison.Plan) (*comparison.Result, error) {
	result, err := plan.Gather(f.Dir)
	if err != nil {
		return nil, err
	}
	result.Version = version.Number
	result.Changes, err = plan.Track(ctx, f.Dir, func(ctx context.Context, group *comparison.PlannedGroup) (env.Game, error) {
		return openGroup(ctx, f.Dir, group)
	})
	if err != nil {
		return nil, err
	}
	if err := f.WriteSummary(result); err != nil {
		return nil, err
	}
	return result, Report(f.Dir)
}
