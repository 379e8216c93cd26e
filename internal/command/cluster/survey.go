package cluster

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/internal/command/compare"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/slurm"
	"github.com/gauntlet/gauntlet/train"
)

// Status counts the runs of a comparison on a cluster.
type Status struct {
	Kind    string `json:"kind"`
	Out     string `json:"out"`
	Runs    int    `json:"runs"`
	Done    int    `json:"done"`
	Running int    `json:"running"`
	Queued  int    `json:"queued"`
	// Missing runs are neither done nor in the queue: they failed, were cancelled or were never submitted.
	Missing int `json:"missing"`
	// Reason is why the first of the queued runs waits, in Slurm's words.
	Reason string `json:"reason,omitempty"`
	// Steps and Failures are as of each run's last checkpoint.
	Steps    int64 `json:"steps"`
	Failures int64 `json:"failures"`
	// Jobs holds Slurm's numbers for the arrays that have not ended.
	Jobs []string `json:"jobs"`
}

// clusterRun is a run, and what is known of the task that last had it.
type clusterRun struct {
	comparison.Task
	queue slurm.Task
	log   string
	tally train.Tally
	// done is as of the last time that the folder was read, which read says it has been.
	done, read bool

	// tried means that this sitting has submitted the run or seen it in the queue.
	tried, checked bool
	stepsWhenTried int64
	// stalls counts the tasks in a row that were cut short before a checkpoint.
	stalls int
	// completed is when its task was first seen to have ended well.
	completed time.Time
}

// survey asks the queue before it reads the folders, so that a run which ends between is not taken for lost.
func (c *cluster) survey(ctx context.Context) (*Status, error) {
	status := &Status{Kind: "slurm", Out: c.out, Runs: len(c.runs), Jobs: []string{}}
	var names []string
	for _, array := range c.Arrays {
		names = append(names, array.Name)
	}
	queue, err := slurm.Queue(ctx, names)
	// A finished comparison needs no cluster.
	if err != nil && slices.ContainsFunc(c.runs, func(r *clusterRun) bool { return !r.done && !r.IsDone(c.Dir) }) {
		return nil, err
	}
	runs := map[string]*clusterRun{}
	for _, run := range c.runs {
		runs[run.Dir] = run
	}
	for _, array := range c.Arrays {
		for index, item := range array.Items {
			task := queue[slurm.Place{Array: array.Name, Index: index}]
			if task.State.IsActive() && !slices.Contains(status.Jobs, task.Job) {
				status.Jobs = append(status.Jobs, task.Job)
			}
			if run := runs[item]; run != nil {
				run.queue, run.log = task, array.Log(filepath.Join(c.out, slurmDir), index)
			}
		}
	}
	for _, run := range c.runs {
		run.refresh(c.Dir)
		status.add(run)
	}
	return status, nil
}

// refresh spares the shared file system the folders that cannot have changed.
func (r *clusterRun) refresh(dir string) {
	if r.queue.State.IsActive() && !r.tried {
		defer func() { r.tried, r.stepsWhenTried = true, r.tally.Steps }()
	}
	if r.done || r.read && r.queue.State == slurm.Pending {
		return
	}
	r.done, r.read = r.IsDone(dir), true
	if summary, err := compare.ReadTaskSummary(dir, r.Task); err == nil {
		r.tally = summary.Tally
	}
}

func (s *Status) add(run *clusterRun) {
	s.Steps += run.tally.Steps
	s.Failures += run.tally.Failures
	switch {
	case run.done:
		s.Done++
	case run.queue.State == slurm.Pending:
		if s.Queued++; s.Reason == "" && run.queue.Reason != "None" {
			s.Reason = run.queue.Reason
		}
	case run.queue.State.IsActive():
		s.Running++
	default:
		s.Missing++
	}
}

func (r *clusterRun) isMissing() bool { return !r.done && !r.queue.State.IsActive() }

// failure tells how the run's task ended, with the end of its log.
func (r *clusterRun) failure() string {
	ending := fmt.Sprintf("%s: its task ended as %s", r.Dir, r.queue.State)
	if r.queue.State == "" {
		ending = r.Dir + ": its task was cancelled or has left the queue"
	}
	tail, err := slurm.Tail(r.log)
	if err != nil {
		return ending + ", with no log"
	}
	return fmt.Sprintf("%s, and %s ends with %q", ending, r.log, tail)
}
