package train

import (
	"errors"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// Starter returns what chooses the starts, or nil if seeds decide them.
func (l *Loop) Starter() *agent.Starter { return l.options.Starter }

// reset begins an episode in each lane that is resetting. With a starter, it replaces impossible starts.
func (l *Loop) reset() error {
	starter := l.options.Starter
	if starter == nil || starter.Admit == nil {
		if err := l.game.Reset(l.resetting, l.starts, l.next); starter == nil || !errors.Is(err, env.ErrBadStart) {
			return err
		}
	}
	// The game does not say whose start it was.
	total := int64(0)
	for at, i := range l.resetting {
		_, refused, err := starter.Starts.Settle(l.starts[i], l.options.Purpose, func(start env.Start) error {
			if starter.Admit != nil {
				if err := starter.Admit(start); err != nil {
					return err
				}
			}
			l.starts[i] = start
			return l.game.Reset(l.resetting[at:at+1], l.starts, l.next)
		})
		if err != nil {
			return err
		}
		total += refused
	}
	l.Counts.RefusedStarts += total
	return nil
}

// loadStarter hands the starter what a checkpoint held of it. A run that began without
// one, as those of release 0.1.0 all did, goes on without.
func (l *Loop) loadStarter() {
	if starter := l.options.Starter; starter != nil && l.ChoosesStarts {
		starter.Memory = l.StartMemory
	} else {
		l.options.Starter = nil
	}
}
