package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// training is a session that learns, and that keeps checkpoints.
type training struct {
	*session
	tester    agent.Agent
	identity  *identity
	headStart *headStart
	// earlier is the seconds that earlier sittings took.
	earlier float64

	// These describe the latest checkpoint.
	savedAt   time.Time
	savedStep *int64
	savedWork int64
	weights   string
}

// Train runs a job into a new folder. There is a summary, even beside an error, once
// the run has begun.
func Train(ctx context.Context, job *Job, dir string, watcher Watcher) (*Summary, error) {
	if err := refuseUsed(dir); err != nil {
		return nil, err
	}
	t, err := newTraining(ctx, job, dir, watcher)
	defer t.close()
	if err != nil {
		return nil, err
	}
	if err := t.warmUp(); err != nil {
		return nil, err
	}
	if err := t.create(dir); err != nil {
		return nil, err
	}
	return t.run()
}

// Resume goes on with the run in a folder, from its checkpoint.
func Resume(ctx context.Context, dir string, overrides []Override, watcher Watcher) (*Summary, error) {
	if overridden(overrides, warmKey) {
		return nil, Inputf("a warm start begins a new run, and --resume goes on with an old one; choose one")
	}
	job, err := loadRun(dir, overrides)
	if err != nil {
		return nil, err
	}
	f, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	defer f.release()
	t, err := newTraining(ctx, job, dir, watcher)
	defer t.close()
	if err != nil {
		return nil, err
	}
	t.folder = f
	if err := t.load(); err != nil {
		return nil, err
	}
	if len(overrides) > 0 {
		if err := f.writeConfig(&job.Config); err != nil {
			return nil, err
		}
	}
	return t.run()
}

func newTraining(ctx context.Context, job *Job, dir string, watcher Watcher) (t *training, err error) {
	t = &training{}
	if t.session, err = newSession(ctx, job, watcher); err != nil {
		return t, err
	}
	if t.tester, err = job.newTester(t.game.Spec(), t.options.Objective, job.Seed, t.compute); err != nil {
		return t, err
	}
	copies := []string{job.warmCopy}
	if dir != "" {
		copies = []string{filepath.Join(dir, warmDir), job.warmCopy}
	}
	if t.headStart, err = job.readHeadStart(t.compute, copies...); err != nil {
		return t, err
	}
	if t.identity, err = newIdentity(&job.Config, t.game.Spec()); err != nil {
		return t, err
	}
	if t.options.Starter, err = t.newStarter(); err != nil {
		return t, err
	}
	t.options.Steps, t.options.StopAtFailure = job.Steps, job.StopAtFailure
	if len(job.stages) > 0 {
		if t.phases, err = newPhases(t); err != nil {
			return t, err
		}
	}
	err = t.keepIn(dir)
	t.loop = train.NewLoop(t.game, t.tester, t.options)
	return t, err
}

func (t *training) parts() []train.Part {
	if t.phases != nil {
		return []train.Part{t.identity, t.phases, t.loop, t.cases, t.data}
	}
	return []train.Part{t.identity, t.loop, t.cases, t.data}
}

// work counts the system's steps, those of its operation too.
func (t *training) work() int64 {
	if t.phases != nil && t.phases.operation != nil {
		return t.loop.Tally().Steps + t.phases.operation.Tally().Steps
	}
	return t.loop.Tally().Steps
}

// load reads the checkpoint and changes nothing in the folder.
func (t *training) load() error {
	err := train.ReadCheckpoint(t.folder.path(checkpointDir, checkpointFile), t.parts()...)
	switch blamed, isSetting := errors.AsType[*setting.Error](err); {
	case errors.Is(err, os.ErrNotExist) && !t.folder.has(failuresDir) && !t.folder.has(summaryFile):
		// The run was killed before its first checkpoint, so it has no data to lose.
		return t.warmUp()
	case isSetting:
		return t.document.Locate(blamed)
	case err != nil:
		return InputError{err}
	}
	if t.options.Starter != t.loop.Starter() && !t.Start.IsDefault() {
		return t.document.Locate(setting.Errorf(startKey, "cannot change when a run is resumed"))
	}
	steps := t.loop.Tally().Steps
	if steps > t.Steps {
		return t.document.Locate(setting.Errorf("steps", "the run has already taken %d", steps))
	}
	if missing := t.data.Missing(); len(missing) > 0 {
		t.watcher.Warn(fmt.Sprintf("the datasets and the report will lack rows: %s is gone (missing parts: %d)", missing[0], len(missing)))
	}
	t.earlier, t.savedStep, t.savedWork = t.identity.Seconds, &steps, t.work()
	t.watcher.Progress(t.loop.Tally(), t.done())
	return nil
}

func (t *training) run() (*Summary, error) {
	if t.savedStep == nil {
		if err := cmp.Or(t.headStart.keep(t.folder.path(warmDir)), os.MkdirAll(t.folder.path(checkpointDir), 0o777)); err != nil {
			return nil, err
		}
		if err := t.checkpoint(); err != nil {
			return nil, err
		}
	}
	if err := t.prepare(*t.savedStep); err != nil {
		return nil, err
	}
	t.savedAt, t.weights = time.Now(), policy.Digest(t.tester.Policy())
	t.warnIfTooLarge()
	var saveErr error
	err := t.loop.Rejoin(t.Tolerance)
	if err == nil && t.phases != nil {
		err = t.phases.rejoin()
	}
	if err == nil {
		err = t.play(func(ticked bool) error {
			if t.checkpointDue(ticked) {
				if saveErr = t.checkpoint(); saveErr == nil {
					saveErr = t.folder.writeSummary(t.summary(Running, nil))
				}
			}
			return saveErr
		})
	}
	if saveErr == nil && t.loop.CanSave() && (t.phases == nil || t.phases.canSave()) {
		saveErr = t.checkpoint()
	}
	status, err := t.conclude(err)
	if saveErr = cmp.Or(saveErr, t.recordRest()); err == nil && saveErr != nil {
		status, err = t.conclude(saveErr)
	}
	summary := t.summary(status, err)
	return summary, cmp.Or(err, t.folder.finish(summary))
}

func (t *training) checkpointDue(ticked bool) bool {
	if every := t.Checkpoint.EverySteps; every > 0 && t.work()/every > t.savedWork/every {
		return true
	}
	return ticked && t.Checkpoint.Every > 0 && time.Since(t.savedAt) >= t.Checkpoint.Every
}

// checkpoint saves the run and its policy, unless the policy has gone bad.
func (t *training) checkpoint() error {
	file, err := policy.Marshal(t.tester.Policy())
	if errors.Is(err, policy.ErrNotFinite) {
		return fmt.Errorf("%w: %w; try a lower learning_rate", agent.ErrDiverged, err)
	} else if err != nil {
		return err
	}
	if file, err = policy.WithStarts(file, t.loop.Starter().Frozen()); err != nil {
		return err
	}
	t.identity.Seconds = t.earlier + time.Since(t.began).Seconds()
	if err := train.WriteCheckpoint(t.folder.path(checkpointDir, checkpointFile), t.parts()...); err != nil {
		return err
	}
	t.savedAt, t.savedStep, t.savedWork = time.Now(), new(t.loop.Tally().Steps), t.work()
	if err := atomicfile.WriteBytes(t.folder.path(policyFile), file); err != nil {
		return err
	}
	t.weights = policy.Digest(t.tester.Policy())
	return t.folder.keepPlayers(t.tester)
}

func (t *training) summary(status Status, err error) *Summary {
	summary := t.session.summary(status, err)
	summary.Seconds += t.earlier
	summary.WarmStart = t.headStart.record
	if t.phases != nil {
		summary.Phases = t.phases.summaries()
	}
	if search, exhaustive := t.tester.(agent.Exhaustive); exhaustive {
		summary.Search = new(search.Searched())
	}
	summary.Updates, summary.WeightsSHA256, summary.CheckpointStep = t.tester.Progress().Updates, t.weights, t.savedStep
	return summary
}
