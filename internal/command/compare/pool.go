package compare

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/train"
)

// runTasks makes the runs that are not done on this machine. One that breaks down does
// not stop the others, but a metric that a run lacks does.
func runTasks(ctx context.Context, dir string, plan *comparison.Plan, jobs int, watcher run.Watcher) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	all := plan.Tasks()
	tasks := slices.DeleteFunc(slices.Clone(all), func(task comparison.Task) bool { return task.IsDone(dir) })
	overall := &pooledProgress{watcher: watcher, runs: len(all), done: float64(len(all) - len(tasks))}
	threads := max(1, runtime.GOMAXPROCS(0)/max(1, min(jobs, len(tasks))))
	errs, slots := make([]error, len(tasks)), make(chan struct{}, min(jobs, len(all)))
	var running sync.WaitGroup
	for i, task := range tasks {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			own := &taskProgress{pool: overall, dir: task.Dir}
			summary, err := makeRun(ctx, dir, task, threads, own)
			if err != nil && ctx.Err() == nil {
				own.Warn(err.Error())
			}
			if summary == nil || err != nil && summary.Status != run.Diverged {
				errs[i] = fmt.Errorf("%s: %w", task.Dir, err)
				return
			}
			own.Progress(summary.Tally, 1)
			if err := plan.CheckRun(dir, task); err != nil {
				stop(err)
			}
		})
	}
	running.Wait()
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); ctx.Err() == nil && len(errs) > 0 {
		return fmt.Errorf("%d of %d runs did not finish, such as %w", len(errs), len(all), errs[0])
	}
	return context.Cause(ctx)
}

// pooledProgress adds up the runs for one watcher.
type pooledProgress struct {
	mutex   sync.Mutex
	watcher run.Watcher
	runs    int
	done    float64
	tally   train.Tally
}

// taskProgress watches one run, and remembers what it has added to the pool.
type taskProgress struct {
	pool  *pooledProgress
	dir   string
	done  float64
	tally train.Tally
}

func (t *taskProgress) Progress(tally train.Tally, done float64) {
	p := t.pool
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.tally.Steps += tally.Steps - t.tally.Steps
	p.tally.Failures += tally.Failures - t.tally.Failures
	p.tally.DistinctFailures += tally.DistinctFailures - t.tally.DistinctFailures
	p.done += done - t.done
	t.tally, t.done = tally, done
	p.watcher.Progress(p.tally, min(p.done/float64(p.runs), 1))
}

func (t *taskProgress) Warn(message string) {
	t.pool.mutex.Lock()
	defer t.pool.mutex.Unlock()
	t.pool.watcher.Warn(t.dir + ": " + message)
}
