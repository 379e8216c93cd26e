package train

import (
	"context"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
)

// bookmark is a moment that a director may return to.
type bookmark struct {
	Snapshot []byte
	State    env.State
	// Episode led there, and begins the case of any failure found afterwards.
	Episode Episode
}

// direct carries out what a director wants before lane i acts.
func (l *Loop) direct(ctx context.Context, i int) error {
	lane := &l.Lanes[i]
	if l.director != nil && !lane.Directed {
		lane.Direction, lane.Directed = l.director.Direct(i, &l.States[i]), true
	}
	if number := lane.Direction.Bookmark; number != 0 {
		snapshot, err := l.game.Snapshot(i)
		if err := l.settle(ctx, err); err != nil {
			return fmt.Errorf("taking a snapshot: %w", err)
		}
		if l.Bookmarks[number] == nil {
			l.Bookmarks[number] = &bookmark{}
		}
		kept := l.Bookmarks[number]
		kept.Snapshot, lane.Direction.Bookmark = snapshot, 0
		kept.State.CopyFrom(&l.States[i])
		kept.Episode.continueFrom(&lane.Episode)
	}
	return nil
}

// restore puts lane i of the game at a bookmark, and its state in next.
func (l *Loop) restore(i, number int) error {
	kept := l.Bookmarks[number]
	if kept == nil {
		return fmt.Errorf("the tester asked for bookmark %d, which it never made", number)
	}
	l.next[i].CopyFrom(&kept.State)
	// The moment's failures were counted when it was first reached.
	l.next[i].Failures = l.next[i].Failures[:0]
	if err := l.game.Restore(i, kept.Snapshot); err != nil {
		return fmt.Errorf("restoring a snapshot: %w", err)
	}
	return nil
}

// abandon ends lane i's episode at the cost of a step.
func (l *Loop) abandon(i int) error {
	l.Counts.Abandoned++
	l.States[i].End = env.Abandoned
	if err := l.endIfOver(&l.Lanes[i], &l.States[i]); err != nil {
		return err
	}
	return l.charge()
}

// charge counts a step of the budget in which the system did not move.
func (l *Loop) charge() error {
	l.Counts.Steps++
	return l.recordMetrics()
}
