package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/slurm"
)

// Slurm makes the runs of a comparison as tasks of job arrays.
type Slurm struct {
	// Amend changes the options, which start as those that the folder last used.
	Amend func(*slurm.Options)
	// Detach returns as soon as the runs are queued.
	Detach  bool
	Watcher SlurmWatcher
}

// SlurmWatcher is told how the runs on a cluster are going.
type SlurmWatcher interface {
	Submitted(job string, runs int)
	Surveyed(status *SlurmStatus)
	Warn(message string)
}

// ComparisonOutcome has the result if the runs were waited for, and otherwise their status.
type ComparisonOutcome struct {
	Result *comparison.Result
	Status *SlurmStatus
}

// Compare is [Compare] on a cluster.
func (s Slurm) Compare(ctx context.Context, name string, overrides []Override, dir string) (ComparisonOutcome, error) {
	if err := refuseUsed(dir); err != nil {
		return ComparisonOutcome{}, err
	}
	plan, err := planFor(ctx, name, overrides, true)
	if err != nil {
		return ComparisonOutcome{}, err
	}
	c, err := s.open(dir, plan)
	if err != nil {
		return ComparisonOutcome{}, err
	}
	if c.arraySize, err = slurm.MaxArraySize(ctx); err != nil {
		return ComparisonOutcome{}, err
	}
	f, err := claimComparison(dir, plan)
	if err != nil {
		return ComparisonOutcome{}, err
	}
	defer f.release()
	outcome, err := s.attend(ctx, f, c)
	if errors.As(err, new(slurm.Refusal)) && len(c.Arrays) == 0 {
		// Nothing has run, so the mended command may use the folder.
		return outcome, errors.Join(err, os.RemoveAll(f.path(slurmDir)), os.RemoveAll(f.path(warmDir)),
			os.Remove(f.path(comparison.PlanFile)), os.Remove(f.path(lockFile)))
	}
	return outcome, f.adviseResuming(err)
}

// Resume is [ResumeComparison] on a cluster. It submits no run that is done or in the queue.
func (s Slurm) Resume(ctx context.Context, dir string, overrides []Override) (ComparisonOutcome, error) {
	f, plan, err := reopenComparison(ctx, dir, overrides)
	if err != nil {
		return ComparisonOutcome{}, err
	}
	defer f.release()
	c, err := s.open(dir, plan)
	if err != nil {
		return ComparisonOutcome{}, err
	}
	if err := plan.Write(dir); err != nil {
		return ComparisonOutcome{}, err
	}
	outcome, err := s.attend(ctx, f, c)
	return outcome, f.adviseResuming(err)
}

func (s Slurm) open(dir string, plan *comparison.Plan) (*cluster, error) {
	c, err := openCluster(dir, plan)
	if err != nil {
		return nil, err
	}
	earlier := c.Options
	s.Amend(&c.Options)
	if err := errors.Join(c.Options.Check(), slurm.CheckDir(c.Dir)); err != nil {
		return nil, InputError{err}
	}
	if len(c.Arrays) > 0 && !reflect.DeepEqual(earlier, c.Options) {
		s.Watcher.Warn("the new options hold for runs submitted from now on; --cancel first to apply them to those in the queue")
	}
	return c, nil
}

func (s Slurm) attend(ctx context.Context, f *folder, c *cluster) (outcome ComparisonOutcome, err error) {
	if err := c.save(); err != nil {
		return outcome, err
	}
	if s.Detach {
		outcome.Status, err = c.launch(ctx, s.Watcher)
	} else if err = c.follow(ctx, s.Watcher); err == nil {
		outcome.Result, err = f.gather(ctx, c.plan)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w; the jobs in the queue stay there unless you --cancel them", context.Cause(ctx))
	}
	return outcome, err
}

// UsesSlurm reports whether the comparison in dir was submitted to a cluster.
func UsesSlurm(dir string) bool { return exists(filepath.Join(dir, slurmDir, ledgerFile)) }

// SurveySlurm tells how far the comparison in dir has come. It changes nothing.
func SurveySlurm(ctx context.Context, dir string) (*SlurmStatus, error) {
	c, err := readCluster(dir)
	if err != nil {
		return nil, err
	}
	return c.survey(ctx)
}

// CancelSlurm ends the jobs of the comparison in dir, and waits until they have saved their runs.
func CancelSlurm(ctx context.Context, dir string) (*SlurmStatus, error) {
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
		return nil, InputError{err}
	}
	if !UsesSlurm(dir) {
		return nil, Inputf("the comparison in %s was never submitted to Slurm", dir)
	}
	return openCluster(dir, plan)
}

// leaveSlurm lets a comparison go on locally, unless the cluster is still at work on it.
func leaveSlurm(ctx context.Context, dir string) error {
	if !UsesSlurm(dir) {
		return nil
	}
	status, err := SurveySlurm(ctx, dir)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil
	case err == nil && len(status.Jobs) > 0:
		return Inputf("%s still has runs in Slurm's queue; wait for them, or end them with --cancel", dir)
	}
	return err
}
