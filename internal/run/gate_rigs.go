package run

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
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
	job, err := g.job(first.Path, first.Case)
	if err != nil {
		return err
	}
	// Probes keep to what the policy's training was allowed to spend, unless the config says otherwise.
	if g.Policy != "" && !job.document.Has("objective") {
		if trained, _, err := loadLatest(g.Policy, nil); err == nil {
			job.Objective = trained.Objective
		}
	}
	job.Randomize = env.Randomization{}
	runs, jobs := 1, runtime.GOMAXPROCS(0)
	if job.isOutside() {
		runs, jobs = outsideRuns, job.System.Lanes
	} else if overridden(g.Overrides, "system.lanes") {
		jobs = job.System.Lanes
	}
	rigs := make([]gate.Rig, min(cmp.Or(g.Jobs, jobs), len(entries)))
	for i := range rigs {
		system, err := job.start(ctx, 1)
		if err != nil {
			return err
		}
		defer system.Close()
		if rigs[i], err = g.rig(job, system, first); err != nil {
			return err
		}
	}
	outcomes := gate.Run(ctx, rigs, entries, gate.Options{
		Runs: cmp.Or(g.Runs, runs), Tolerance: job.Tolerance, Exact: g.Exact, Steps: g.Steps, Seed: job.Seed, Done: done,
	})
	var section map[string]any
	if !job.isOutside() {
		if section, err = labSection(job, first); err != nil {
			return err
		}
	}
	learned := first.Learned
	if g.Learned == NothingLearned {
		learned = ""
	} else if g.Learned != "" {
		learned = absolute(g.Learned)
	}
	for i, outcome := range outcomes {
		result.NoteChanges(entries[i].Case, rigs[0].Game.Spec())
		for _, finding := range outcome.Findings {
			finding.Case.System, finding.Case.Learned = section, learned
		}
	}
	result.Cases = append(result.Cases, outcomes...)
	return nil
}

func (g Gating) rig(job *Job, system env.Game, first suite.Entry) (rig gate.Rig, err error) {
	if rig.Game, err = g.game(job, system, first.Path, first.Case); err != nil {
		return rig, err
	}
	searches := g.searches(rig.Game.Spec())
	if !searches && g.Policy == "" {
		return rig, g.refuseIgnored(false)
	}
	if rig.Terms, err = job.onTerms(rig.Game); err != nil {
		return rig, err
	}
	if searches {
		effort := builtInEffort
		if job.isOutside() {
			effort = 1
		}
		rig.Probes = append(rig.Probes, gate.SearchProbe(effort))
	}
	if g.Policy == "" {
		return rig, nil
	}
	path := g.Policy
	if inRun := filepath.Join(path, policyFile); exists(inRun) {
		path = inRun
	}
	file, err := catalog.ReadRegular(path)
	if err != nil {
		return rig, Inputf("--policy needs a run's folder or its %s: %w", policyFile, err)
	}
	s := &session{Job: job, game: rig.Terms}
	if s.compute, err = onCPU.OpenBackend(); err != nil {
		return rig, err
	}
	if s.options.Objective, err = job.Objective.Objective(rig.Terms.Spec()); err != nil {
		return rig, job.blame("objective", err)
	}
	frozen, err := s.adopt(path, file)
	rig.Probes = append(rig.Probes, gate.PolicyProbe(frozen))
	return rig, err
}
