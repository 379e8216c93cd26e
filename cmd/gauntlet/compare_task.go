package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/cluster"
	"github.com/gauntlet/gauntlet/internal/command/compare"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

var errOutOfTime = errors.New("the task's time is nearly up")

// compareTaskCommand is what the script of a Slurm job runs.
func compareTaskCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: cluster.TaskCommand, Usage: "make one run of a comparison, as a task of a Slurm job", ArgsUsage: "DIR RUN", Hidden: true,
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.NArg() != 2 {
				return input.Errorf("%s takes a comparison's folder and one of its runs", c.Name)
			}
			sitting, stop := context.WithCancelCause(ctx)
			defer stop(nil)
			notice := slurm.Notice()
			go func() { <-notice; stop(errOutOfTime) }()
			threads, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK"))
			watcher := &taskWatcher{progress: out.progress, ending: ctx.Done()}
			summary, err := compare.MakeTask(sitting, c.Args().First(), c.Args().Get(1), max(threads, 1), watcher)
			switch outOfTime := errors.Is(context.Cause(sitting), errOutOfTime); {
			case err == nil:
				return out.result(summary, func(w io.Writer) { fmt.Fprintf(w, "%s after %s\n", summary.Status, count(summary.Steps, "step")) })
			case !outOfTime:
				return err
			case summary == nil || summary.CheckpointStep == nil || *summary.CheckpointStep <= watcher.resumedAt:
				// Another task would get no further.
				return fmt.Errorf("%w, and the run has saved nothing new; raise --time", errOutOfTime)
			}
			fmt.Fprintf(out.stderr, "%v; saved step %d and asking to be requeued\n", errOutOfTime, *summary.CheckpointStep)
			if err := slurm.RequeueSelf(ctx); err != nil && ctx.Err() == nil {
				return err
			}
			return errOutOfTime
		},
	}
}

// taskWatcher writes a task's log.
type taskWatcher struct {
	*progress
	// ending is closed when Slurm ends the job.
	ending    <-chan struct{}
	resumedAt int64
}

func (w *taskWatcher) Resuming(step int64) {
	w.resumedAt = step
	fmt.Fprintf(w.w, "going on from step %d\n", step)
}

// Warn keeps a lost episode out of the checkpoint if Slurm caused it. Slurm signals all of a job's
// processes, so an outside system may die a moment before we hear of the end. Leaving at once is
// like being killed: the run goes on from its last checkpoint, to the same result.
func (w *taskWatcher) Warn(message string) {
	w.progress.Warn(message)
	select {
	case <-w.ending:
		os.Exit(exitNoVerdict)
	case <-time.After(time.Second):
	}
}
