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
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

const checkpointFile = "state"

// training is a session that learns, and that keeps checkpoints.
type training struct {
	*Session
	tester    agent.Agent
	identity  *identity
	headStart *setup.HeadStart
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
func Train(ctx context.Context, job *setup.Job, dir string, watcher Watcher) (*Summary, error) {
	if err := folder.RefuseUsed(dir); err != nil {
		return nil, err
	}
	t, err := newTraining(ctx, job, dir, watcher)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if err := t.warmUp(); err != nil {
		return nil, err
	}
	if err := t.create(dir); err != nil {
		return nil, err
	}
	return t.run()
}

// Resume goes on with the run in a folder, from its checkpoint. Planned is nil unless a comparison made the run.
func Resume(ctx context.Context, dir string, overrides []setup.Override, planned *setup.Job, watcher Watcher) (*Summary, error) {
	if setup.Overridden(overrides, setup.WarmKey) {
		return nil, input.Errorf("a warm start begins a new run, and --resume goes on with an old one; choose one")
	}
	job, err := setup.LoadRun(dir, overrides)
	if err != nil {
		return nil, err
	}
	if planned != nil {
		job.BorrowSecrets(planned)
	}
	f, err := folder.Lock(dir)
	if err != nil {
		return nil, err
	}
	defer f.Release()
	t, err := newTraining(ctx, job, dir, watcher)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	t.Folder = f
	if err := t.load(); err != nil {
		return nil, err
	}
	if len(overrides) > 0 {
		if err := job.Save(f); err != nil {
			return nil, err
		}
	}
	return t.run()
}

func newTraining(ctx context.Context, job *setup.Job, dir string, watcher Watcher) (t *training, err error) {
	t = &training{}
	if t.Session, err = NewSession(ctx, job, watcher); err != nil {
		return t, err
	}
	defer t.closeAfter(&err)
	if t.tester, err = job.NewTester(t.Game.Spec(), t.Options.Objective, job.Seed, t.compute); err != nil {
		return t, err
	}
	copies := []string{job.WarmCopy}
	if dir != "" {
		copies = []string{filepath.Join(dir, folder.WarmDir), job.WarmCopy}
	}
	if t.headStart, err = job.ReadHeadStart(t.compute, copies...); err != nil {
		return t, err
	}
	if t.identity, err = newIdentity(&job.Config, t.Game.Spec()); err != nil {
		return t, err
	}
	if t.Options.Starter, err = t.newStarter(); err != nil {
		return t, err
	}
	t.Options.Steps, t.Options.StopAtFailure = job.Steps, job.StopAtFailure
	if len(job.Stages) > 0 {
		if t.phases, err = newPhases(t); err != nil {
			return t, err
		}
	}
	err = t.KeepIn(dir)
	t.Loop = train.NewLoop(t.Game, t.tester, t.Options)
	return t, err
}

func (t *training) parts() []train.Part {
	if t.phases != nil {
		return []train.Part{t.identity, t.phases, t.Loop, t.cases, t.data}
	}
	return []train.Part{t.identity, t.Loop, t.cases, t.data}
}

// work counts the system's steps, those of its operation too.
func (t *training) work() int64 {
	if t.phases != nil && t.phases.operation != nil {
		return t.Loop.Tally().Steps + t.phases.operation.Tally().Steps
	}
	return t.Loop.Tally().Steps
}

// load reads the checkpoint and changes nothing in the folder.
func (t *training) load() error {
	err := train.ReadCheckpoint(t.Folder.Path(folder.CheckpointDir, checkpointFile), t.parts()...)
	switch blamed, isSetting := errors.AsType[*setting.Error](err); {
	case errors.Is(err, os.ErrNotExist) && !t.Folder.Has(folder.FailuresDir) && !t.Folder.Has(folder.SummaryFile):
		// The run was killed before its first checkpoint, so it has no data to lose.
		return t.warmUp()
	case isSetting:
		return t.Blame("", blamed)
	case err != nil:
		return input.Blame(err)
	}
	if t.Options.Starter != t.Loop.Starter() && !t.Start.IsDefault() {
		return t.Errorf(setup.StartKey, "cannot change when a run is resumed")
	}
	steps := t.Loop.Tally().Steps
	if steps > t.Steps {
		return t.Errorf("steps", "the run has already taken %d", steps)
	}
	if missing := t.data.Missing(); len(missing) > 0 {
		t.Watcher.Warn(fmt.Sprintf("the datasets and the report will lack rows: %s is gone (missing parts: %d)", missing[0], len(missing)))
	}
	t.earlier, t.savedStep, t.savedWork = t.identity.Seconds, &steps, t.work()
	t.Watcher.Progress(t.Loop.Tally(), t.Share())
	return nil
}

func (t *training) run() (*Summary, error) {
	if t.savedStep == nil {
		if err := cmp.Or(t.headStart.Keep(t.Folder.Path(folder.WarmDir)), os.MkdirAll(t.Folder.Path(folder.CheckpointDir), 0o777)); err != nil {
			return nil, err
		}
		if err := t.checkpoint(); err != nil {
			return nil, err
		}
	}
	if err := t.Prepare(*t.savedStep); err != nil {
		return nil, err
	}
	t.savedAt, t.weights = time.Now(), policy.Digest(t.tester.Policy())
	t.warnIfTooLarge()
	var saveErr error
	err := t.Loop.Rejoin(t.Tolerance)
	if err == nil && t.phases != nil {
		err = t.phases.rejoin()
	}
	if err == nil {
		err = t.Play(func(ticked bool) error {
			if t.checkpointDue(ticked) {
				if saveErr = t.checkpoint(); saveErr == nil {
					saveErr = t.Folder.WriteSummary(t.summary(Running, nil))
				}
			}
			return saveErr
		})
	}
	if saveErr == nil && t.Loop.CanSave() && (t.phases == nil || t.phases.canSave()) {
		saveErr = t.checkpoint()
	}
	status, err := t.Conclude(err)
	if saveErr = cmp.Or(saveErr, t.RecordRest()); err == nil && saveErr != nil {
		status, err = t.Conclude(saveErr)
	}
	summary := t.summary(status, err)
	if summary.Failures == 0 && status != Interrupted {
		summary.Closest = leastMargin(t.Folder.Dir, t.Game.Spec())
	}
	return summary, cmp.Or(err, Finish(t.Folder, summary))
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
	if file, err = policy.WithStarts(file, t.Loop.Starter().Frozen()); err != nil {
		return err
	}
	t.identity.Seconds = t.earlier + time.Since(t.began).Seconds()
	if err := train.WriteCheckpoint(t.Folder.Path(folder.CheckpointDir, checkpointFile), t.parts()...); err != nil {
		return err
	}
	t.savedAt, t.savedStep, t.savedWork = time.Now(), new(t.Loop.Tally().Steps), t.work()
	if err := atomicfile.WriteBytes(t.Folder.Path(folder.PolicyFile), file); err != nil {
		return err
	}
	t.weights = policy.Digest(t.tester.Policy())
	return keepPlayers(t.Folder, t.tester)
}

func (t *training) summary(status Status, err error) *Summary {
	summary := t.Summarize(status, err)
	summary.Seconds += t.earlier
	summary.WarmStart = t.headStart.Record
	if t.phases != nil {
		summary.Phases = t.phases.summaries()
	}
	if search, exhaustive := t.tester.(agent.Exhaustive); exhaustive {
		summary.Search = new(search.Searched())
	}
	summary.Updates, summary.WeightsSHA256, summary.CheckpointStep = t.tester.Progress().Updates, t.weights, t.savedStep
	return summary
}

// warmUp is for a tester and a starter that no checkpoint will be loaded into.
func (t *training) warmUp() error {
	t.Options.Starter.Inherit(t.headStart.Starts)
	return t.WarmUp(t.headStart, t.tester, t.Game.Spec(), t.Options.Objective)
}

// keepPlayers writes all that auto has learned, of which its policy is only the surest part.
func keepPlayers(f *folder.Folder, tester agent.Agent) error {
	auto, ok := tester.(*agent.Auto)
	if !ok {
		return nil
	}
	players := auto.Policies()
	if players["planner"] == nil {
		// A phase's fresh tester has no model yet, and the last one's is not its own.
		_ = os.Remove(f.Path(folder.PlayersDir, "planner.safetensors"))
	}
	for name, p := range players {
		file, err := policy.Marshal(p)
		if err == nil {
			err = folder.WriteBytes(f.Path(folder.PlayersDir, name+".safetensors"), file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
