package compare

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
)

// TaskWatcher is also told of a checkpoint that an earlier task left.
type TaskWatcher interface {
	run.Watcher
	Resuming(step int64)
}

// MakeTask makes the run of the comparison in dir whose folder there is name, unless it is done.
func MakeTask(ctx context.Context, dir, name string, threads int, watcher TaskWatcher) (*run.Summary, error) {
	plan, err := comparison.ReadPlan(dir)
	if err != nil {
		return nil, input.Blame(err)
	}
	tasks := plan.Tasks()
	index := slices.IndexFunc(tasks, func(task comparison.Task) bool { return task.Dir == name })
	if index < 0 {
		return nil, input.Errorf("the comparison in %s has no run %s", dir, name)
	}
	task := tasks[index]
	summary, err := ReadTaskSummary(dir, task)
	if task.IsDone(dir) {
		return summary, err
	}
	if summary.CheckpointStep != nil {
		watcher.Resuming(*summary.CheckpointStep)
	}
	// The system may have been rebuilt while the task waited, or be another on this node.
	game, err := openGroup(ctx, dir, task.Group)
	if err != nil {
		return nil, err
	}
	_ = game.Close()
	if summary, err = makeRun(ctx, dir, task, threads, watcher); summary != nil && summary.Status == run.Diverged {
		watcher.Warn(err.Error())
		return summary, nil
	}
	return summary, err
}

// ReadTaskSummary gives an empty summary for a run that has written none.
func ReadTaskSummary(dir string, task comparison.Task) (*run.Summary, error) {
	summary := &run.Summary{}
	return summary, folder.At(filepath.Join(dir, task.Dir)).ReadSummary(summary)
}
