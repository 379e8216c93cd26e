package run

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/internal/comparison"
)

// TaskWatcher is also told of a checkpoint that an earlier task left.
type TaskWatcher interface {
	Watcher
	Resuming(step int64)
}

// MakeTask makes the run of the comparison in dir whose folder there is name, unless it is done.
func MakeTask(ctx context.Context, dir, name string, threads int, watcher TaskWatcher) (*Summary, error) {
	plan, err := comparison.ReadPlan(dir)
	if err != nil {
		return nil, InputError{err}
	}
	tasks := plan.Tasks()
	index := slices.IndexFunc(tasks, func(task comparison.Task) bool { return task.Dir == name })
	if index < 0 {
		return nil, Inputf("the comparison in %s has no run %s", dir, name)
	}
	task := tasks[index]
	summary, err := readTaskSummary(dir, task)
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
	if summary, err = MakeRun(ctx, dir, task, threads, watcher); summary != nil && summary.Status == Diverged {
		watcher.Warn(err.Error())
		return summary, nil
	}
	return summary, err
}

// readTaskSummary gives an empty summary for a run that has written none.
func readTaskSummary(dir string, task comparison.Task) (*Summary, error) {
	summary := &Summary{}
	return summary, (&folder{dir: filepath.Join(dir, task.Dir)}).decodeSummary(summary)
}
