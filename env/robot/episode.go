package robot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/env"
)

var errNoAction = errors.New("the guard leaves the tester no legal action")

// Reset implements [env.Lane].
func (g *Guard) Reset(start env.Start, out *env.State) error {
	if g.arming == nil {
		return errUnarmed
	}
	g.EndEpisode()
	if g.trouble == nil {
		g.trouble = g.admitStart(start)
	}
	if g.trouble == nil && g.AsksPerson() {
		if g.trouble = g.stop(); g.trouble == nil {
			g.trouble = g.arming.Ask(g.ctx, start)
		}
	}
	if g.trouble != nil {
		return g.trouble
	}
	g.limits.rest()
	if err := g.begin(start); err != nil {
		return g.lose(err, out)
	}
	out.CopyFrom(&g.reading.State)
	if err := g.arming.Journal.reading(out, Delay{}); err != nil {
		return g.lose(err, out)
	}
	return nil
}

func (g *Guard) begin(start env.Start) error {
	err := g.arming.Journal.reset(start)
	switch {
	case err != nil:
	case g.SendsReset():
		if _, err = g.pace(); err == nil {
			err = g.command("reset", g.ResetTimeout, func(ctx context.Context) error { return g.link.Reset(ctx, start, g.reading, g.watchReset()) })
		}
	default:
		err = g.read("observe", g.Timeout, g.observe)
	}
	state := &g.reading.State
	if err == nil {
		err = cmp.Or(state.CheckStart(g.spec), g.checkFence(state))
	}
	if err != nil {
		return err
	}
	for _, z := range g.zones {
		if z.holds(state) {
			return fmt.Errorf("the episode would begin inside %s", g.describeZone(z, state))
		}
	}
	if !g.limits.mask(state) {
		return errNoAction
	}
	return nil
}

// Step implements [env.Lane].
func (g *Guard) Step(action env.Action, out *env.State) error {
	if g.arming == nil {
		return errUnarmed
	} else if g.trouble != nil {
		return g.trouble
	}
	state, beat := &g.reading.State, 0.0
	if g.heartbeat != nil {
		beat = g.heartbeat.in(state)
	}
	delay, err := g.prepare(action)
	if err != nil {
		return g.lose(fmt.Errorf("%w; nothing was sent", err), out)
	}
	err = g.command("step", g.Timeout, func(ctx context.Context) error { return g.link.Step(ctx, action, g.reading, g.watch) })
	if err == nil && g.heartbeat != nil && g.heartbeat.in(state) == beat {
		err = fmt.Errorf("the readings are frozen: the heartbeat %s is still %v", g.Heartbeat, beat)
	}
	if err != nil {
		return g.lose(err, out)
	}
	g.conclude(state)
	out.CopyFrom(state)
	if err := g.arming.Journal.reading(out, delay); err != nil {
		return g.lose(err, out)
	}
	return nil
}

// prepare does all that must come between a tester's choice and its command.
func (g *Guard) prepare(action env.Action) (Delay, error) {
	g.wanted = append(g.wanted[:0], action.Vector...)
	if err := g.limits.admit(action, &g.reading.State); err != nil {
		return Delay{}, err
	}
	decided := time.Now()
	if err := g.arming.Journal.step(action, g.wanted); err != nil {
		return Delay{}, err
	}
	delay := Delay{Decision: decided.Sub(g.arrived), Disk: time.Since(decided)}
	now, err := g.pace()
	return delay, cmp.Or(err, g.checkAge(g.reading.Age+now.Sub(g.arrived)))
}

// pace waits until the next command may be sent.
func (g *Guard) pace() (time.Time, error) {
	if wait := g.MinInterval - time.Since(g.sent); wait > 0 {
		select {
		case <-time.After(wait):
		case <-g.ctx.Done():
		}
	}
	return time.Now(), context.Cause(g.ctx)
}

// conclude judges the sound reading that a step ended with, and stops if its episode is over.
func (g *Guard) conclude(state *env.State) {
	g.steps++
	for _, z := range g.zones {
		if !z.holds(state) {
			continue
		}
		if state.End = env.Terminated; !slices.ContainsFunc(state.Failures, func(f env.Failure) bool { return f.Kind == z.kind }) {
			state.Fail(z.kind, z.describe(state))
		}
	}
	g.trouble = g.checkFence(state)
	if state.End == env.Running && (g.trouble != nil || g.steps >= g.arming.Horizon() || !g.limits.mask(state)) {
		if state.End = env.Truncated; g.steps != g.spec.Horizon {
			state.Cause = "the guard ended it"
		}
	}
	if state.End != env.Running {
		g.EndEpisode()
	}
}

// EndEpisode stops a system that has taken a step since its reset. The guard cannot see every
// end for itself: a budget, for one, is kept outside it.
func (g *Guard) EndEpisode() {
	if g.steps == 0 {
		return
	}
	g.steps = 0
	if err := g.stop(); err != nil && g.trouble == nil {
		g.trouble = fmt.Errorf("the stop at the end of an episode failed: %w", err)
	}
}

// lose stops the system and ends the episode without a verdict. Only an action that the
// system would not have taken lets another episode follow.
func (g *Guard) lose(cause error, out *env.State) error {
	stopErr := g.stop()
	out.Clear()
	out.End, out.Cause = env.Lost, cause.Error()
	if err := g.arming.Journal.reading(out, Delay{}); cmp.Or(stopErr, err) != nil || !errors.Is(cause, errIllegal) {
		g.trouble = cause
	}
	return nil
}

func (g *Guard) observe(ctx context.Context) error { return g.link.Observe(ctx, g.reading) }

// command is read for a call that may move the system.
func (g *Guard) command(op string, limit time.Duration, call func(context.Context) error) error {
	g.moves()
	defer g.moves()
	g.sent = time.Now()
	return g.read(op, limit, call)
}

// read has a call on the link fill the reading, under the watchdog.
func (g *Guard) read(op string, limit time.Duration, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(g.ctx, limit)
	defer cancel()
	g.reading.Clear()
	err := call(ctx)
	g.arrived = time.Now()
	switch {
	case err == nil || errors.Is(err, errCrossed):
		return g.checkReading(g.reading)
	case g.ctx.Err() != nil:
		return context.Cause(g.ctx)
	case ctx.Err() != nil && errors.Unwrap(err) == nil && errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the watchdog tripped: the system did not answer %s within %v", op, limit)
	case ctx.Err() != nil:
		return fmt.Errorf("the watchdog tripped: %s took more than %v: %w", op, limit, err)
	}
	return err
}
