package setup

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/nn"
)

// Job is a decoded config that can still blame a setting on the line that it came from.
type Job struct {
	Config
	origin
	Stages []Stage
	// Unheeded lists the keys that were taken out because the tester would ignore them.
	Unheeded []string
	// Repeated means that a comparison also runs the job with an earlier seed.
	Repeated bool
	// WarmCopy is where its comparison keeps the warm start.
	WarmCopy string
	// borrowsSecrets means that the command spells out secrets which its run folder does not have.
	borrowsSecrets bool
	// link holds the options of a physical system's link.
	link any
	// fromCase means that a case described the system.
	fromCase bool
	// recordedVersion is that of the system on which the stored work to be played was made, if any.
	recordedVersion string
	// runVersion is that of the system in the run whose config this is, if any.
	runVersion string
	// NeedsNoFailures lets a system through that has no oracle, as when the cases hold the expected answers.
	NeedsNoFailures bool
}

// StartSystem starts the system. Calls on its game fail once ctx has ended.
func (j *Job) StartSystem(ctx context.Context, lanes int) (env.Game, error) {
	if err := j.refuseLaterSlip(); err != nil {
		return nil, err
	}
	game, err := catalog.Open(ctx, j.System.Choice, lanes)
	if err = j.Blame("system", err); err != nil && j.fromCase {
		err = fmt.Errorf("%w%s", err, j.movedHint())
	}
	return game, err
}

// movedHint says how to go on if a file that the system section names is gone.
func (j *Job) movedHint() string {
	section, _ := config.Plain(j.System)
	paths := catalog.Paths(j.System.Kind)
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		if path, _ := section[key].(string); path != "" && !slices.Contains(paths[key], path) && !folder.Exists(path) {
			return fmt.Sprintf("; if the file has moved, add --set system.%s=PATH", key)
		}
	}
	return ""
}

// OpenGame starts one lane of the system as cases know it: with its signatures, but on no terms.
func (j *Job) OpenGame(ctx context.Context) (env.Game, error) {
	system, err := j.StartSystem(ctx, 1)
	if err != nil {
		return nil, err
	}
	game, err := j.Judged(system)
	if err != nil {
		_ = system.Close()
	}
	return game, err
}

// NewTester builds the job's tester for a game.
func (j *Job) NewTester(spec *env.Spec, objective *agent.Objective, seed int64, backend nn.Backend) (agent.Agent, error) {
	starts, err := j.SearchedStarts(spec)
	if err != nil {
		return nil, err
	}
	tester, err := catalog.NewTester(j.Tester, agent.Setup{Spec: spec, Lanes: j.System.Lanes, Seed: seed, Objective: objective, Starts: starts, Backend: backend})
	if _, exhaustive := tester.(agent.Exhaustive); err == nil && exhaustive && j.Randomize.Active() {
		return nil, j.Errorf("randomize", "cannot be used with the tester %s, whose search needs every action carried out and reported exactly", j.Tester.Kind)
	}
	return tester, j.Blame("tester", err)
}

// IsOutside reports whether the system reaches beyond Gauntlet, so that no case may name it.
func (j *Job) IsOutside() bool {
	return catalog.IsOutside(j.System.Options) || j.link != nil
}
