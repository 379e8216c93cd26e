// Package cluster has a Slurm cluster make the runs of a comparison.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"

	"github.com/gauntlet/gauntlet/internal/command/compare"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

// Slurm makes the runs of a comparison as tasks of job arrays.
type Slurm struct {
	// Amend changes the options, which start as those that the folder last used.
	Amend func(*slurm.Options)
	// Detach returns as soon as the runs are queued.
	Detach  bool
	Watcher Watcher
}

// Watcher is told how the runs on a cluster are going.
type Watcher interface {
	Submitted(job string, runs int)
	Surveyed(status *Status)
	Warn(message string)
}

// Outcome has the result if the runs were waited for, and otherwise their status.
type Outcome struct {
	Result *comparison.Result
	Status *Status
}

// Compare is [compare.Start] on a cluster.
func (s Slurm) Compare(ctx context.Context, name string, overrides []setup.Override, dir string) (Outcome, error) {
	if err := folder.RefuseUsed(dir); err != nil {
		return Outcome{}, err
	}
	plan, err := compare.Plan(ctx, name, overrides, true)
	if err != nil {
		return Outcome{}, err
	}
	c, err := s.open(dir, plan)
	if err != nil {
		return Outcome{}, err
	}
	if c.arraySize, err = slurm.MaxArraySize(ctx); err != nil {
		return Outcome{}, err
	}
	f, err := compare.Claim(dir, plan)
	if err != nil {
		return Outcome{}, err
	}
	defer f.Release()
	outcome, err := s.attend(ctx, f, c)
	if errors.As(err, new(slurm.Refusal)) && len(c.Arrays) == 0 {
		// Nothing has run, so the mended command may use the folder.
		return outcome, errors.Join(err, os.RemoveAll(f.Path(slurmDir)), os.RemoveAll(f.Path(folder.WarmDir)),
			os.Remove(f.Path(comparison.PlanFile)), os.Remove(f.Path(folder.LockFile)))
	}
	return outcome, compare.AdviseResuming(f, err)
}

// Resume is [compare.Resume] on a cluster. It submits no run that is done or in the queue.
func (s Slurm) Resume(ctx context.Context, dir string, overrides []setup.Override) (Outcome, error) {
	f, plan, err := compare.Reopen(ctx, dir, overrides)
	if err != nil {
		return Outcome{}, err
	}
	defer f.Release()
	c, err := s.open(dir, plan)
	if err != nil {
		return Outcome{}, err
	}
	if err := plan.Write(dir); err != nil {
		return Outcome{}, err
	}
	outcome, err := s.attend(ctx, f, c)
	return outcome, compare.AdviseResuming(f, err)
}

func (s Slurm) open(dir string, plan *comparison.Plan) (*cluster, error) {
	c, err := openCluster(dir, plan)
	if err != nil {
		return nil, err
	}
	earlier := c.Options
	s.Amend(&c.Options)
	if err := errors.Join(c.Options.Check(), slurm.CheckDir(c.Dir)); err != nil {
		return nil, input.Blame(err)
	}
	if len(c.Arrays) > 0 && !reflect.DeepEqual(earlier, c.Options) {
		s.Watcher.Warn("the new options hold for runs submitted from now on; --cancel first to apply them to those in the queue")
	}
	return c, nil
}

func (s Slurm) attend(ctx context.Context, f *folder.Folder, c *cluster) (outcome Outcome, err error) {
	if err := c.save(); err != nil {
		return outcome, err
	}
	if s.Detach {
		outcome.Status, err = c.launch(ctx, s.Watcher)
	} else if err = c.follow(ctx, s.Watcher); err == nil {
		outcome.Result, err = compare.Gather(ctx, f, c.plan)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w; the jobs in the queue stay there unless you --cancel them", context.Cause(ctx))
	}
	return outcome, err
}

// Used reports whether the comparison in dir was submitted to a cluster.
func Used(dir string) bool { return folder.Exists(filepath.Join(dir, slurmDir, ledgerFile)) }

// Survey tells how far the comparison in dir has come. It changes nothing.
func Survey(ctx context.Context, dir string) (*Status, error) {
	c, err := readCluster(dir)
	if err != nil {
		return nil, err
	}
	return c.survey(ctx)
}

// Cancel ends the jobs of the comparison in dir, and waits until they have saved their runs.
func Cancel(ctx context.Context, dir string) (*Status, error) {
	c, err := readCluster(dir)
	if err != nil {
		return nil, err
	}
	for pace := newPace(); ; {
		status, err := c.survey(ctx)
		if err != nil || len(status.Jobs) == 0 {
			return status, err
		}
		if err := slurm.Cancel(ctx, status.Jobs); err != nil {
			return nil, err
		}
		if err := pace.wait(ctx); err != nil {
			return nil, err
		}
	}
}

func readCluster(dir string) (*cluster, error) {
	plan, err := comparison.ReadPlan(dir)
	if err != nil {
		return nil, input.Blame(err)
	}
	if !Used(dir) {
		return nil, input.Errorf("the comparison in %s was never submitted to Slurm", dir)
	}
	return openCluster(dir, plan)
}

// Leave lets a comparison go on locally, unless the cluster is still at work on it.
func Leave(ctx context.Context, dir string) error {
	if !Used(dir) {
		return nil
	}
	status, err := Survey(ctx, dir)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil
	case err == nil && len(status.Jobs) > 0:
		return input.Errorf("%s still has runs in Slurm's queue; wait for them, or end them with --cancel", dir)
	}
	return err
}
