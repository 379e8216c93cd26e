package train

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
)

// newTurns returns nil unless there are several margins, and somebody to follow them.
func (l *Loop) newTurns() *agent.Turns {
	_, follows := l.agent.(agent.Follower)
	if starter := l.options.Starter; !follows && (starter == nil || starter.Memory == nil) {
		return nil
	}
	return agent.NewTurns(cmp.Or(l.options.Objective, agent.NewObjective(l.spec)))
}

// takeTurn passes on a turn that is over once no episode is running. Until then none is to start.
func (l *Loop) takeTurn() (wait bool, err error) {
	if l.Turns == nil || !l.Turns.Over() {
		return false, nil
	}
	// Lanes for which the budget has no step left would be waited for in vain.
	if playing := slices.IndexFunc(l.Lanes, func(lane lane) bool { return lane.Playing }); playing >= 0 {
		return playing < l.allowed(), nil
	}
	if l.Turns.Pass() {
		err = l.follow()
	}
	return false, err
}

// follow tells those who lower a margin whose turn it is.
func (l *Loop) follow() error {
	margin, ok := l.Turns.Margin()
	if !ok {
		return nil
	}
	l.options.Starter.Follow(margin)
	if follower, ok := l.agent.(agent.Follower); ok {
		return follower.Follow(margin)
	}
	return nil
}
