package train

import (
	"cmp"
	"errors"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// Change says how a phase differs from the one before.
type Change struct {
	// Relearned means that the system has changed, and Reaimed that the objective has.
	Relearned, Reaimed bool
	// Fresh means that the agent has been replaced by one that knows nothing.
	Fresh bool
}

// phase is a stretch of the run that is counted on its own.
type phase struct {
	Number int
	// Since is the phase of the latest change. To the agent, failures last seen before it are new.
	Since int
	// End is the step at which the phase is done, or 0 if the run has no phases.
	End int64
	// Before is the run's tally at the start, and Found has the phase's own failures.
	Before, Found Tally
}

// Swap puts in another game that fits the same agents, and another agent. No episode may
// be running.
func (l *Loop) Swap(game env.Game, tester agent.Agent) {
	l.game, l.spec, l.agent = game, game.Spec(), tester
	l.director, _ = tester.(agent.Director)
	l.previewer, _ = tester.(agent.Previewer)
}

// BeginPhase lets the loop play the given number of steps more. Any earlier phase must
// have been ended.
func (l *Loop) BeginPhase(steps int64, change Change) error {
	l.Phase = phase{Number: l.Phase.Number + 1, Since: l.Phase.Since, End: l.Counts.Steps + steps, Before: l.Counts}
	if change == (Change{}) {
		// The objective may have been written anew.
		return l.follow()
	}
	l.Phase.Since, l.Turns = l.Phase.Number, l.newTurns()
	if starter := l.options.Starter; starter != nil {
		starter.Adapt(change.Fresh)
	}
	// Restoring an earlier snapshot would undo what the system has learned.
	if change.Relearned || change.Fresh {
		clear(l.Bookmarks)
	}
	if change.Fresh {
		l.Interval.Since = agent.Progress{}
	} else if adapter, ok := l.agent.(agent.Adapter); ok {
		return adapter.Adapt(change.Relearned)
	}
	return nil
}

// EndPhase truncates the episodes that are still running.
func (l *Loop) EndPhase() error {
	for i := range l.Lanes {
		if lane, state := &l.Lanes[i], &l.States[i]; lane.Playing {
			// The agent has seen the last real step. A lost one tells it that no more follow.
			l.next[i].Clear()
			l.next[i].End, state.End = env.Lost, env.Truncated
			l.taken = agent.Step{Lane: i, From: state, To: &l.next[i], Action: l.Actions[i], New: l.taken.New[:0]}
			if err := errors.Join(l.agent.Observe(&l.taken), l.endIfOver(lane, state)); err != nil {
				l.spoilt = true
				return err
			}
		}
		// The game is no longer this loop's to take snapshots of.
		l.Lanes[i].Episode.Number = 0
	}
	return nil
}

// PhaseTally counts the present phase as if it were a run of its own. It also returns how
// many of its distinct failures no earlier phase had found.
func (l *Loop) PhaseTally() (tally Tally, unprecedented int64) {
	tally, now, before := l.Phase.Found, &l.Counts, &l.Phase.Before
	tally.Steps, tally.Episodes, tally.Reward = now.Steps-before.Steps, now.Episodes-before.Episodes, now.Reward-before.Reward
	tally.LostEpisodes, tally.Abandoned, tally.Restored = now.LostEpisodes-before.LostEpisodes, now.Abandoned-before.Abandoned, now.Restored-before.Restored
	tally.RefusedStarts = now.RefusedStarts - before.RefusedStarts
	return tally, now.DistinctFailures - before.DistinctFailures
}

// lastStep is where the loop stops, or 0 for nowhere.
func (l *Loop) lastStep() int64 { return cmp.Or(l.Phase.End, l.options.Steps) }
