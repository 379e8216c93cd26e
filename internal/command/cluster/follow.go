package cluster

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

const (
	// maxStalls bounds the tasks of one run that may be cut short in a row without progress.
	maxStalls = 3
	// maxOutage is how long the controller may be away, as for a restart.
	maxOutage = 10 * time.Minute
	// maxLag is how long a network file system may hide what a finished task wrote.
	maxLag = 90 * time.Second
)

// pace asks often at first, and seldom in a long wait, since the controller is shared.
type pace struct{ began time.Time }

func newPace() pace { return pace{time.Now()} }

func (p pace) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(min(max(time.Since(p.began)/20, 250*time.Millisecond), 15*time.Second)):
		return nil
	}
}

// launch submits what is missing, and does not wait for it.
func (c *cluster) launch(ctx context.Context, watcher Watcher) (*Status, error) {
	status, err := c.survey(ctx)
	if err != nil || status.Missing == 0 {
		return status, err
	}
	if err := c.submit(ctx, c.due(), status.Jobs, watcher); err != nil {
		return nil, err
	}
	return c.survey(ctx)
}

// follow submits what is missing and waits for the queue to empty. A run that breaks down
// does not stop the others.
func (c *cluster) follow(ctx context.Context, watcher Watcher) error {
	// refusedAt is how many runs were in the queue when it last took no more.
	refusedAt, refusal := -1, error(nil)
	for pace := newPace(); ; {
		status, err := c.surveyPatiently(ctx, watcher)
		if err != nil {
			return err
		}
		if err := c.checkMetrics(); err != nil {
			return err
		}
		queued, due := status.Running+status.Queued, c.due()
		if refusal != nil && refusedAt < 0 {
			refusedAt = queued
		}
		// After a refusal there is no use in asking before a run has left, nor after one was cancelled.
		switch held := refusal != nil && (queued >= refusedAt && len(status.Jobs) > 0 || len(c.failed()) > 0); {
		case len(due) > 0 && !held:
			arrays, first := len(c.Arrays), refusal == nil
			refusedAt, refusal = -1, c.submit(ctx, due, status.Jobs, watcher)
			if refusal != nil && (!input.Is(refusal) || len(status.Jobs) == 0 && len(c.Arrays) == arrays) {
				return refusal
			} else if refusal != nil && first {
				watcher.Warn(refusal.Error() + "; they will be submitted as others finish")
			}
			continue
		case len(status.Jobs) == 0 && !slices.ContainsFunc(c.runs, (*clusterRun).lags):
			if failed := c.failed(); len(failed) > 0 {
				return fmt.Errorf("%d of %d runs did not finish, such as %s", status.Missing, status.Runs, failed[0].failure())
			}
			return nil
		}
		watcher.Surveyed(status)
		if err := pace.wait(ctx); err != nil {
			return err
		}
	}
}

func (c *cluster) surveyPatiently(ctx context.Context, watcher Watcher) (*Status, error) {
	for pace, warned := newPace(), false; ; warned = true {
		status, err := c.survey(ctx)
		if err == nil || ctx.Err() != nil || errors.Is(err, exec.ErrNotFound) || time.Since(pace.began) > maxOutage {
			return status, err
		}
		if !warned {
			watcher.Warn(err.Error() + "; trying again")
		}
		if err := pace.wait(ctx); err != nil {
			return nil, err
		}
	}
}

// checkMetrics reports a metric that runs lack as soon as the first has finished.
func (c *cluster) checkMetrics() error {
	for _, run := range c.runs {
		if run.done && !run.checked {
			if err := c.plan.CheckRun(c.Dir, run.Task); err != nil {
				return err
			}
			run.checked = true
		}
	}
	return nil
}

// due lists the missing runs that this sitting has not tried, and those that the cluster cut short.
func (c *cluster) due() []*clusterRun {
	return slices.DeleteFunc(slices.Clone(c.runs), func(r *clusterRun) bool { return !r.isDue() })
}

func (r *clusterRun) isDue() bool {
	return r.isMissing() && (!r.tried || r.queue.State.IsCutShort() && (r.tally.Steps > r.stepsWhenTried || r.stalls+1 < maxStalls))
}

// noteSubmitted counts a stall if the run's last task brought it no further.
func (r *clusterRun) noteSubmitted() {
	if r.stalls++; !r.tried || r.tally.Steps > r.stepsWhenTried {
		r.stalls = 0
	}
	r.tried, r.stepsWhenTried = true, r.tally.Steps
}

// failed lists the runs that this sitting has given up, starting with those that broke down.
func (c *cluster) failed() []*clusterRun {
	var broken, cancelled []*clusterRun
	for _, run := range c.runs {
		switch {
		case !run.isMissing() || run.isDue() || run.lags():
		case run.queue.State == "" || run.queue.State == slurm.Cancelled:
			cancelled = append(cancelled, run)
		default:
			broken = append(broken, run)
		}
	}
	return append(broken, cancelled...)
}

// lags reports whether the run's task has just ended well, though its folder does not yet say so.
func (r *clusterRun) lags() bool {
	if r.done || r.queue.State != slurm.Completed {
		return false
	}
	if r.completed.IsZero() {
		r.completed = time.Now()
	}
	return time.Since(r.completed) < maxLag
}
