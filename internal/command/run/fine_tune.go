package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// FineTuning says what a trained tester is to learn from, and where the result goes.
type FineTuning struct {
	// From names the runs whose steps it learns from.
	From []string
	// Updates is zero for a number that suits the steps.
	Updates   int
	Overrides []setup.Override
	Out       string
}

// FineTuned says what a tester was fine-tuned on.
type FineTuned struct {
	From []string `json:"from"`
	// Steps were recorded, and Used is how many of those the tester could learn from.
	Steps    int `json:"steps"`
	Used     int `json:"used_steps"`
	Failures int `json:"failures"`
}

// FineTune updates the tester of the run in dir from recorded steps, into a new folder. It starts no system.
func FineTune(ctx context.Context, dir string, x FineTuning, watcher Watcher) (*Summary, error) {
	began := time.Now()
	job, err := x.job(dir)
	if err != nil {
		return nil, err
	}
	backend, err := job.NewBackend()
	if err != nil {
		return nil, err
	}
	defer setup.ReleaseBackend(backend)
	start, err := job.ReadHeadStart(backend)
	if err != nil {
		return nil, err
	}
	earlier := start.Policies[0]
	spec := earlier.Spec()
	tester, err := student(job, start, spec, backend)
	if err != nil {
		return nil, err
	}
	tuned, told := &FineTuned{From: x.From}, began
	tuned.Used, err = agent.FineTune(ctx, tester, x.recording(spec, tuned), x.Updates, func(done float64) {
		if time.Since(told) >= TickEvery {
			told = time.Now()
			watcher.Progress(train.Tally{}, done)
		}
	})
	if errors.Is(err, agent.ErrNothingRecorded) {
		return nil, input.Errorf("--from: %w: %d are recorded, and the first of an episode lacks the measurements before it", err, tuned.Steps)
	} else if err != nil {
		return nil, fmt.Errorf("%w; nothing was written", err)
	}
	frozen := tester.Policy()
	if auto, ok := tester.(*agent.Auto); ok {
		frozen = auto.PolicyLike(earlier)
	}
	summary := &Summary{
		FormatVersion: 1, Status: Finished, Updates: tester.Progress().Updates, Seconds: time.Since(began).Seconds(),
		Seed: job.Seed, Tester: job.Tester.Kind, Backend: backend.Name(), Kernel: backend.Kernel(), WeightsSHA256: policy.Digest(frozen),
		Version: version.Number, System: spec.Name, SystemVersion: spec.Version, WarmStart: start.Record, FineTuned: tuned, Out: x.Out,
	}
	if err := x.write(job, tester, frozen, summary); err != nil {
		return nil, err
	}
	return summary, nil
}

// job is the run's config as of its last phase, with the run itself for a warm start.
func (x FineTuning) job(dir string) (*setup.Job, error) {
	applicable := []string{"tester.learning_rate", "tester.batch", "tester.buffer", "tester.model.learning_rate", "tester.model.batch", "seed", "kernel", "threads", "backend", "device"}
	if err := cmp.Or(setup.RefuseInapplicable("fine-tune", x.Overrides, applicable), folder.RefuseUsed(x.Out)); err != nil {
		return nil, err
	}
	for _, from := range x.From {
		if !folder.Exists(filepath.Join(from, "steps")) {
			return nil, input.Errorf("--from %s: it holds no steps/; name the folder of a run of execute, eval or train", from)
		}
	}
	job, learned, err := LoadLatest(dir, x.Overrides)
	if err == nil && learned != "" {
		job, _, err = LoadLatest(dir, append([]setup.Override{{Flag: "--set", Key: "system.controller", Value: strconv.Quote(learned)}}, x.Overrides...))
	}
	if err != nil {
		return nil, err
	}
	if !agent.FineTunes(job.Tester.Options) {
		return nil, input.Errorf("%s was trained by %s, which learns only from steps that it chooses itself, if at all; auto, dfp, dqn and qtable can be fine-tuned", dir, job.Tester.Kind)
	}
	if !folder.Exists(filepath.Join(dir, folder.PolicyFile)) {
		return nil, input.Errorf("%s holds no %s; name the run that trained the tester", dir, folder.PolicyFile)
	}
	job.DropPhases()
	job.WarmStart, err = filepath.Abs(dir)
	return job, err
}

func student(j *setup.Job, start *setup.HeadStart, spec *env.Spec, backend nn.Backend) (agent.Agent, error) {
	objective, err := j.ObjectiveFor(spec)
	if err != nil {
		return nil, err
	}
	if j.Objective.Margin == "" {
		objective.FollowAs(start.Policies)
	}
	tester, err := j.NewTester(spec, objective, j.Seed, backend)
	if err != nil {
		return nil, err
	}
	switch tester.(type) {
	case *agent.DQN, *agent.QTable:
		if objective.Price > 0 && spec.Actions.Markov && len(spec.Actions.Costs) == 0 {
			return nil, input.Errorf("this tester's rewards have a price on each state's nominal probabilities, which runs do not record")
		}
	}
	return tester, j.WarmUp(start, tester, spec, objective)
}

// recording joins those of all runs, and counts what is in them.
func (x FineTuning) recording(spec *env.Spec, tuned *FineTuned) agent.Recording {
	return func(visit func(*agent.Step) error) error {
		tuned.Steps, tuned.Failures = 0, 0
		for _, from := range x.From {
			var stopped error
			err := dataset.Recording(from, spec)(func(step *agent.Step) error {
				tuned.Steps, tuned.Failures = tuned.Steps+1, tuned.Failures+len(step.To.Failures)
				stopped = visit(step)
				return stopped
			})
			if err != nil {
				return cmp.Or(stopped, input.Blame(err))
			}
		}
		return nil
	}
}

// write leaves the policy for last, so that a folder that has one is whole.
func (x FineTuning) write(job *setup.Job, tester agent.Agent, frozen policy.Policy, summary *Summary) error {
	file, err := policy.Marshal(frozen)
	if err != nil {
		return err
	}
	// A run that is trained from this config should not depend on the source.
	job.WarmStart = ""
	f, err := folder.Claim(x.Out, job.Save)
	if err != nil {
		return err
	}
	defer f.Release()
	if err := cmp.Or(keepPlayers(f, tester), f.WriteSummary(summary)); err != nil {
		return err
	}
	return atomicfile.WriteBytes(f.Path(folder.PolicyFile), file)
}
