package suites

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/gate"
)

const (
	// outsideRuns is how often a case is played on a system that may not repeat itself.
	outsideRuns = 10
	// builtInEffort lengthens the search where steps cost next to nothing.
	builtInEffort = 10
)

// searches is true by default for real-valued actions: a shrunk case lies at the edge of its
// failure, so a change that mends nothing could pass for a fix.
func (g Gating) searches(spec *env.Spec) bool {
	if g.Search != nil {
		return *g.Search
	}
	return !spec.Actions.Finite()
}

// play runs cases that share a system, and adds their outcomes to the result.
func (g Gating) play(ctx context.Context, entries []suite.Entry, result *gate.Result, done func(*gate.Outcome)) error {
	first := entries[0]
	job, err := g.job(first)
	if err != nil {
		return err
	}
	// Probes keep to what the policy's training was allowed to spend, unless the config says otherwise.
	if g.Policy != "" && !job.Has("objective") {
		if trained, _, err := run.LoadLatest(g.Policy, nil); err == nil {
			job.Objective = trained.Objective
		}
	}
	job.Randomize = env.Randomization{}
	runs, jobs := 1, lanesFor(job)
	if job.IsOutside() {
		runs = outsideRuns
	} else if setup.Overridden(g.Overrides, "system.lanes") {
		jobs = job.System.Lanes
	}
	rigs := make([]gate.Rig, min(cmp.Or(g.Jobs, jobs), len(entries)))
	for i := range rigs {
		game, err := g.start(ctx, job, first, 1)
		if err != nil {
			return err
		}
		defer game.Close()
		if rigs[i], err = g.rig(job, game); err != nil {
			return err
		}
	}
	outcomes := gate.Run(ctx, rigs, entries, gate.Options{
		Runs: cmp.Or(g.Runs, runs), Tolerance: job.Tolerance, Exact: g.Exact, Steps: g.Steps, Seed: job.Seed, Done: done,
	})
	section, err := sectionFor(job, first)
	if err != nil {
		return err
	}
	learned := first.Learned
	if g.Learned == nothingLearned {
		learned = ""
	} else if g.Learned != "" {
		learned = folder.Absolute(g.Learned)
	}
	for i, outcome := range outcomes {
		result.NoteChanges(entries[i].Case, rigs[0].Game.Spec())
		for _, finding := range outcome.Findings {
			finding.Case.SetSystem(section)
			finding.Case.Learned = learned
		}
	}
	result.Cases = append(result.Cases, outcomes...)
	return nil
}

func (g Gating) rig(job *setup.Job, game env.Game) (rig gate.Rig, err error) {
	rig.Game = game
	searches := g.searches(rig.Game.Spec())
	if !searches && g.Policy == "" {
		return rig, g.refuseIgnored(false)
	}
	if rig.Terms, err = job.OnTerms(rig.Game); err != nil {
		return rig, err
	}
	if searches {
		effort := builtInEffort
		if job.IsOutside() {
			effort = 1
		}
		rig.Probes = append(rig.Probes, gate.SearchProbe(effort))
	}
	if g.Policy == "" {
		return rig, nil
	}
	path := g.Policy
	if inRun := filepath.Join(path, folder.PolicyFile); folder.Exists(inRun) {
		path = inRun
	}
	file, err := textfile.ReadRegular(path)
	if err != nil {
		return rig, input.Errorf("--policy needs a run's folder or its %s: %w", folder.PolicyFile, err)
	}
	backend, err := setup.OnCPU.OpenBackend()
	if err != nil {
		return rig, err
	}
	objective, err := job.ObjectiveFor(rig.Terms.Spec())
	if err != nil {
		return rig, err
	}
	frozen, err := job.AdoptPolicy(path, file, rig.Terms.Spec(), objective, backend)
	rig.Probes = append(rig.Probes, gate.PolicyProbe(frozen))
	return rig, err
}
