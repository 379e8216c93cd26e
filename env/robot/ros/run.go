package ros

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/env/robot"
)

// tick is how often the guard sees a reading while nothing arrives, and so notices silence.
const tick = 20 * time.Millisecond

var errStopped = errors.New("the robot was stopped meanwhile")

// run is one observation, reset or step. A step has out, and so has a reset that is watched.
type run struct {
	link     *Link
	ctx      context.Context
	stops    int64
	stepping bool
	out      *robot.Reading
	watch    robot.Watch
}

func (l *Link) begin(ctx context.Context) *run {
	return &run{link: l, ctx: ctx, stops: l.stops.Load()}
}

func (r *run) interrupted() error {
	if r.link.stops.Load() != r.stops {
		return errStopped
	}
	return cmp.Or(context.Cause(r.link.broken), context.Cause(r.ctx))
}

// failing reports whether a step has met a failure. The caller holds the mutex.
func (r *run) failing() bool { return r.stepping && slices.Contains(r.link.failed, true) }

func (r *run) hasFailed() (failed bool) {
	r.link.locked(func() { failed = r.failing() })
	return failed
}

// actuate sends a command, unless a stop has come first.
func (r *run) actuate(send func() error) error {
	r.link.actuating.Lock()
	defer r.link.actuating.Unlock()
	if err := r.interrupted(); err != nil {
		return err
	}
	return send()
}

// await waits, at most for limit, until done holds. Done runs under the mutex.
func (r *run) await(limit time.Duration, done func() bool) (held bool, err error) {
	for deadline := time.Now().Add(limit); ; {
		r.link.locked(func() { held = done() })
		if err := r.interrupted(); err != nil || held || time.Until(deadline) <= 0 {
			return held, err
		}
		if err := r.show(); err != nil {
			return false, err
		}
		select {
		case <-r.link.changed:
		case <-time.After(min(tick, time.Until(deadline))):
		case <-r.ctx.Done():
		}
	}
}

// show hands the guard a reading from the middle of a step or a reset.
func (r *run) show() (err error) {
	if r.out == nil {
		return nil
	}
	l := r.link
	if time.Since(l.polled) > l.plan.MaxAge/2 {
		// A poll that hangs must not keep the guard blind for longer than a reading may age.
		ctx, cancel := context.WithTimeout(r.ctx, l.plan.MaxAge)
		defer cancel()
		if err := l.poll(ctx); err != nil {
			return err
		}
	}
	l.locked(func() { err = l.read(r.out) })
	if err != nil || r.watch == nil {
		return err
	}
	return r.watch(r.out)
}

// observe waits for a fresh reading, with which an episode may begin.
func (r *run) observe(out *robot.Reading) (err error) {
	l := r.link
	if err := l.awaitFresh(r); err != nil {
		return err
	}
	l.locked(func() {
		clear(l.failed)
		err = l.read(out)
	})
	return err
}

// perform carries out commands in order, and then lets them act for a period.
func (r *run) perform(commands []command, with values) error {
	// The guard sees the robot once more, so nothing moves on an old reading.
	if err := r.show(); err != nil {
		return err
	}
	for _, c := range append(slices.Clip(commands), command{Command: Command{Wait: r.link.plan.Period}}) {
		if r.hasFailed() {
			return nil
		}
		if err := r.do(c, fill(c.template, with)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) do(c command, message any) error {
	l := r.link
	switch {
	case c.Publish != "":
		return r.actuate(func() error { return l.publish(c.Publish, message) })
	case c.Call != "":
		return r.call(c.Call, message)
	case c.Wait != 0:
		_, err := r.await(c.Wait, r.failing)
		return err
	}
	result, err := r.pursue(c, message)
	switch {
	case err != nil:
	case r.stepping:
		l.locked(func() { l.accept(l.plan.sources[goalSource], result.message(), 0) })
	case result.timedOut:
		return fmt.Errorf("the reset's goal of %s took longer than goal_timeout", c.Goal)
	case !result.succeeded:
		return fmt.Errorf("the reset's goal of %s was aborted", c.Goal)
	}
	return err
}

func (r *run) call(service string, message any) error {
	var sent call
	if err := r.actuate(func() (err error) {
		sent, err = r.link.calls.request(service, message)
		return err
	}); err != nil {
		return err
	}
	switch answered, err := r.await(r.link.plan.Timeout, func() bool { return len(sent.answer) > 0 }); {
	case err != nil:
		return err
	case !answered:
		return sent.late()
	}
	return sent.obeyed(sent.values(<-sent.answer))
}
