package train

import (
	"context"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// Round starts episodes in the idle lanes and then takes one step in each, as far
// as the limits allow. If the game or ctx ends it, the round is left to be redone.
func (l *Loop) Round(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := l.start(ctx); err != nil {
		return err
	}
	return l.step(ctx)
}

// allowed is how many lanes the budget still has a step for.
func (l *Loop) allowed() int {
	if l.lastStep() == 0 {
		return len(l.Lanes)
	}
	return int(min(int64(len(l.Lanes)), l.lastStep()-l.Counts.Steps))
}

func (l *Loop) start(ctx context.Context) error {
	wait, err := l.takeTurn()
	if wait || err != nil {
		return err
	}
	l.moving, l.resetting = l.moving[:0], l.resetting[:0]
	for i := range l.allowed() {
		lane := &l.Lanes[i]
		if lane.Playing || !l.mayStart(len(l.moving)) {
			continue
		}
		if l.moving = append(l.moving, i); !lane.Opened {
			number := l.Counts.Episodes + int64(len(l.moving))
			lane.Opened, lane.Opening = true, agent.Opening{Start: env.Start{Seed: env.EpisodeSeed(l.options.Seed, l.options.Purpose, number)}}
			if starter := l.options.Starter; starter != nil {
				lane.Opening.Start.Values = starter.Draw(i, lane.Opening.Start.Seed)
			}
			if l.director != nil {
				l.director.Open(i, &lane.Opening)
			}
		}
		if lane.Opening.Restore == 0 {
			l.starts[i], l.resetting = lane.Opening.Start, append(l.resetting, i)
		} else if err == nil {
			err = l.restore(i, lane.Opening.Restore)
		}
	}
	if len(l.moving) == 0 {
		return nil
	}
	if err == nil {
		err = l.reset()
	}
	if err := l.accept(ctx, err, (*env.State).CheckStart); err != nil {
		return err
	}
	return l.takeIn(l.begin)
}

// begin takes in the start that lane i has just made.
func (l *Loop) begin(i int) error {
	l.Counts.Episodes++
	l.States[i], l.next[i] = l.next[i], l.States[i]
	lane, state := &l.Lanes[i], &l.States[i]
	lane.Playing, lane.Opened, lane.Episode.Lane = true, false, i
	if starter := l.options.Starter; starter != nil {
		defer func() { starter.Begin(i, lane.Episode.Start) }()
	}
	if kept := l.Bookmarks[lane.Opening.Restore]; kept != nil {
		lane.Episode.continueFrom(&kept.Episode)
		lane.Episode.Number = l.Counts.Episodes
		l.Counts.Restored++
		return l.charge()
	}
	state.Elapsed = 0
	lane.Episode.begin(l.Counts.Episodes, l.starts[i], state)
	return l.endIfOver(lane, state)
}

// choose has the agent act in every lane that is to move.
func (l *Loop) choose(ctx context.Context) error {
	if l.previewer != nil {
		l.previewer.Preview(l.States)
		defer l.previewer.Preview(nil)
	}
	l.moving = l.moving[:0]
	for i := range l.allowed() {
		lane := &l.Lanes[i]
		if !lane.Playing {
			continue
		}
		if err := l.direct(ctx, i); err != nil {
			return err
		}
		if lane.Direction.Abandon {
			continue
		}
		if !lane.Chosen {
			l.agent.Act(i, &l.States[i], &l.Actions[i])
		}
		lane.Chosen, l.moving = true, append(l.moving, i)
	}
	return nil
}

func (l *Loop) step(ctx context.Context) error {
	if err := l.choose(ctx); err != nil {
		return err
	}
	if err := l.accept(ctx, l.game.Step(l.moving, l.Actions, l.next), (*env.State).Check); err != nil {
		return err
	}
	for i := range l.allowed() {
		if l.Lanes[i].Direction.Abandon {
			l.moving = append(l.moving, i)
		}
	}
	return l.takeIn(l.observe)
}

// accept decides whether a move of the game counts. It counts for all lanes or for none.
func (l *Loop) accept(ctx context.Context, err error, check func(*env.State, *env.Spec) error) error {
	for _, i := range l.moving {
		if err != nil {
			break
		}
		// A scheduler that stops a job signals the system too, which is no fault of the system's.
		if err = check(&l.next[i], l.spec); l.next[i].End == env.Lost {
			err = ctx.Err()
		}
	}
	return l.settle(ctx, err)
}

// settle notes whether a call on the game went through, and blames ctx first if not.
func (l *Loop) settle(ctx context.Context, err error) error {
	if l.unsettled = err != nil; l.unsettled && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (l *Loop) takeIn(lane func(i int) error) error {
	for _, i := range l.moving {
		if err := lane(i); err != nil {
			l.spoilt = true
			return err
		}
	}
	return nil
}
