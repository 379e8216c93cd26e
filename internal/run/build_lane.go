package run

import (
	"cmp"
	"context"
	"errors"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

// confirmingRuns bear out a case of an outside system. Built-in ones repeat exactly, and need one.
const confirmingRuns = 20

// buildLane is one copy of a system, which it keeps running while cases are that system's.
type buildLane struct {
	*Building
	id           string
	job          *Job
	system, game env.Game
}

func (l *buildLane) close() {
	if l.system != nil {
		_ = l.system.Close()
	}
	l.id, l.system = "", nil
}

// load starts a case's system, and returns the actions as that numbers them.
func (l *buildLane) load(ctx context.Context, w witness) (actions []env.Action, err error) {
	if id := w.system(); id != l.id {
		l.close()
		replaying := Replaying{Config: w.config, Overrides: l.Overrides}
		if l.job, err = replaying.job(w.Path, w.Case); err != nil {
			return nil, err
		}
		system, err := l.job.start(ctx, 1)
		if err != nil {
			return nil, err
		}
		l.system = system
		if l.game, err = replaying.game(l.job, system, w.Path, w.Case); err != nil {
			return nil, err
		}
		l.id = id
	}
	spec := l.game.Spec()
	actions, err = w.ActionsFor(spec)
	if err = cmp.Or(err, w.TraceFits(spec)); err != nil {
		return nil, Inputf("%s: %w", w.Path, err)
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
	if options.Runs = l.Runs; l.job.isOutside() {
		options.Runs = cmp.Or(l.Runs, confirmingRuns)
	}
	options.KeepStart = options.KeepStart || l.job.confinesStarts(w.Path)
	outcome, err := shrink.Shrink(ctx, l.game, w.Case, actions, options)
	if errors.Is(err, env.ErrBadStart) {
		err = Inputf("%s: %w", w.Path, err)
	}
	// The case is now a recording of the system that it was shrunk on.
	if outcome.Case != w.Case && (l.Config != "" || len(l.Overrides) > 0) {
		if outcome.Case.System = nil; !l.job.isOutside() {
			var sectionErr error
			outcome.Case.System, sectionErr = labSection(l.job, w.Entry)
			err = cmp.Or(err, sectionErr)
		}
	}
	// The next case must not find the restarts used up.
	if err != nil || outcome.Status == shrink.Lost {
		l.close()
	}
	return shrunk{w, *outcome, err}
}
