package suites

import (
	"cmp"
	"context"
	"errors"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

// confirmingRuns bear out a case of an outside system. Built-in ones repeat exactly, and need one.
const confirmingRuns = 20

// buildLane is one copy of a system, which it keeps running while cases are that system's.
type buildLane struct {
	*Building
	id   string
	job  *setup.Job
	game env.Game
}

func (l *buildLane) close() {
	if l.game != nil {
		_ = l.game.Close()
	}
	l.id, l.game = "", nil
}

// load starts a case's system, and returns the actions as that numbers them.
func (l *buildLane) load(ctx context.Context, w witness) (actions []env.Action, err error) {
	if id := w.system(); id != l.id {
		l.close()
		job, game, err := Replaying{Config: w.config, Overrides: l.Overrides}.open(ctx, w.Entry)
		if err != nil {
			return nil, err
		}
		l.id, l.job, l.game = id, job, game
	}
	spec := l.game.Spec()
	actions, err = w.ActionsFor(spec)
	if err = cmp.Or(err, w.TraceFits(spec)); err != nil {
		return nil, input.Errorf("%s: %w", w.Path, err)
	}
	return actions, nil
}

// shrunk is what became of a distinct failure.
type shrunk struct {
	from witness
	shrink.Outcome
	err error
}

// shrinkFailure shrinks the first witness that fails in every run, or else the one that fails most often.
func (l *buildLane) shrinkFailure(ctx context.Context, witnesses []witness, spend func(int64)) (best shrunk) {
	best = shrunk{from: witnesses[0], Outcome: shrink.Outcome{Case: witnesses[0].Case, Status: shrink.Interrupted}}
	spent := int64(0)
	for i := 0; i < len(witnesses) && ctx.Err() == nil && (l.Effort == 0 || spent < l.Effort); i++ {
		next := l.shrinkCase(ctx, witnesses[i], shrink.Options{Effort: max(l.Effort-spent, 0), KeepStart: l.KeepStart, Spend: spend})
		if spent += next.SystemSteps; i == 0 || next.Reproduced > best.Reproduced {
			best = next
		}
		if best.err = next.err; next.err != nil || next.Status != shrink.Flaky && next.Status != shrink.NotReproduced {
			break
		}
	}
	best.SystemSteps = spent
	return best
}

func (l *buildLane) shrinkCase(ctx context.Context, w witness, options shrink.Options) shrunk {
	actions, err := l.load(ctx, w)
	if err != nil {
		return shrunk{w, shrink.Outcome{Case: w.Case, Status: shrink.Interrupted}, err}
	}
	if options.Runs = l.Runs; l.job.IsOutside() {
		options.Runs = cmp.Or(l.Runs, confirmingRuns)
	}
	options.KeepStart = options.KeepStart || confinesStarts(l.job, w.Path)
	outcome, err := shrink.Shrink(ctx, l.game, w.Case, actions, options)
	if errors.Is(err, env.ErrBadStart) {
		err = input.Errorf("%s: %w", w.Path, err)
	}
	// The case is now a recording of the system that it was shrunk on.
	if outcome.Case != w.Case && (l.job.IsOutside() || l.Config != "" || len(l.Overrides) > 0) {
		section, sectionErr := sectionFor(l.job, w.Entry)
		outcome.Case.SetSystem(section)
		err = cmp.Or(err, sectionErr)
	}
	// The next case must not find the restarts used up.
	if err != nil || outcome.Status == shrink.Lost {
		l.close()
	}
	return shrunk{w, *outcome, err}
}

// confinesStarts reports whether the job, or the run that a case lies in, allows fewer starts
// than the system does. Shrinking could move the case to one that the user has ruled out.
func confinesStarts(j *setup.Job, casePath string) bool {
	trained, err := runOf(casePath)
	return !j.Start.IsDefault() || err == nil && !trained.Start.IsDefault()
}
