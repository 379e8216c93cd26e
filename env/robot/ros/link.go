package ros

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
)

// Link is a [robot.Link] through rosbridge.
type Link struct {
	plan    *plan
	sources []*source
	// rosbridge on ROS 2 may serve nothing else on a connection until a call or a goal ends.
	// So commands that can take long, polls and a stop's own calls each have a connection,
	// and that of the topics stays free.
	topics, calls, polls, halts *socket

	// broken is cancelled, with the cause, once the link can be trusted with nothing but a stop.
	broken  context.Context
	fail    context.CancelCauseFunc
	changed chan struct{}
	// actuating orders commands against stops, which are counted under it.
	actuating sync.Mutex
	stops     atomic.Int64
	// polled is when the clock and the services were last asked.
	polled time.Time

	mutex sync.Mutex
	// clock is the robot's time when it was last asked.
	clock time.Duration
	goals map[string]*goal
	// failed and unreadable are what the oracle has met in this episode.
	failed     []bool
	unreadable error
}

// Spec returns the game that the config describes.
func (l *Link) Spec() *env.Spec { return &l.plan.spec }

// Traits allows for the longest list of commands.
func (l *Link) Traits() robot.Traits {
	p := l.plan
	var longest time.Duration
	for _, commands := range append(slices.Clip(p.steps), p.reset) {
		var total time.Duration
		for _, c := range commands {
			total += c.Wait
			if c.Goal != "" {
				total += p.GoalTimeout
			}
			if c.Goal+c.Call != "" {
				total += p.Timeout
			}
		}
		longest = max(longest, total)
	}
	return robot.Traits{Resets: len(p.reset) > 0, Timeout: longest + p.Period + 2*p.Timeout, MaxAge: p.MaxAge}
}

// Observe reads the robot afresh, and forgets the failures of earlier episodes.
func (l *Link) Observe(ctx context.Context, out *robot.Reading) error {
	l.forget()
	return l.begin(ctx).observe(out)
}

// forget drops what the sources said of an earlier episode.
func (l *Link) forget() {
	l.locked(func() {
		l.unreadable = nil
		if s := l.plan.sources[goalSource]; s != nil {
			l.accept(s, outcome{}.message(), 0)
		}
	})
}

// Reset runs the config's reset. The seed draws the start fields that are not given.
func (l *Link) Reset(ctx context.Context, start env.Start, out *robot.Reading, watch robot.Watch) error {
	with, random := values{"seed": float64(start.Seed)}, rand.New(rand.NewPCG(uint64(start.Seed), 0))
	for _, field := range l.plan.Start {
		with[field.Name] = field.Min + random.Float64()*(field.Max-field.Min)
		if value, given := start.Values[field.Name]; given {
			if within := field.Min <= value && value <= field.Max; !within {
				return fmt.Errorf("%w: %s is %v, outside %v to %v", env.ErrBadStart, field.Name, value, field.Min, field.Max)
			}
			with[field.Name] = value
		}
	}
	r := l.begin(ctx)
	if watch != nil {
		r.out, r.watch = out, watch
	}
	l.forget()
	if err := r.perform(l.plan.reset, with); err != nil {
		return err
	}
	l.forget()
	return r.observe(out)
}

// Step runs the action's commands, and reads the robot once they have acted.
func (l *Link) Step(ctx context.Context, action env.Action, out *robot.Reading, watch robot.Watch) error {
	p := l.plan
	if !p.spec.Actions.Has(action) {
		return errors.New("the action is outside those of the config")
	}
	commands, with := p.steps[0], values{}
	if p.spec.Actions.Finite() {
		commands, with = p.steps[action.Index], p.Actions[action.Index].Values
	}
	for i, field := range p.Box {
		with[field.Name] = action.Vector[i]
	}
	r := l.begin(ctx)
	r.stepping, r.out, r.watch = true, out, watch
	err := r.perform(commands, with)
	// A failure is handed over at once, so that the guard stops the robot.
	if err == nil && !r.hasFailed() {
		err = l.awaitFresh(r)
	}
	if err != nil {
		return err
	}
	l.locked(func() {
		err = l.read(out)
		l.report(out)
	})
	return err
}

// Stop zeroes velocities, cancels goals and runs the config's stop. It tries every part,
// whatever becomes of the others, and sends them all before it waits for any.
func (l *Link) Stop(ctx context.Context) error {
	l.actuating.Lock()
	l.stops.Add(1)
	l.actuating.Unlock()
	var goals []*goal
	l.locked(func() { goals = slices.Collect(maps.Values(l.goals)) })
	var problems []error
	for _, g := range goals {
		problems = append(problems, l.sendCancel(g))
	}
	problems = append(problems, l.publishStop())
	var calls []call
	for _, c := range l.plan.stop {
		if c.Call != "" {
			sent, err := l.halts.request(c.Call, fill(c.template, nil))
			calls, problems = append(calls, sent), append(problems, err)
		}
	}
	for _, g := range goals {
		// The planner may have had the last word on the velocity.
		problems = append(problems, l.cancel(ctx, g), l.publishStop())
	}
	// Publishing has no reply, and rosbridge drops what is queued when a client leaves. It works
	// in order, though, so any answer to a later call shows that the messages went out.
	if _, err := l.topics.ask(ctx, cmp.Or(l.plan.Rosapi, "/rosapi")+"/get_time", object{}); !errors.Is(err, errRefused) {
		problems = append(problems, err)
	}
	for _, sent := range calls {
		problems = append(problems, sent.obeyed(sent.wait(ctx)))
	}
	return cmp.Or(problems...)
}

func (l *Link) publishStop() (err error) {
	for _, c := range l.plan.stop {
		if c.Publish != "" {
			err = cmp.Or(err, l.publish(c.Publish, fill(c.template, nil)))
		}
	}
	return err
}

// Close ends the connections, upon which rosbridge withdraws their topics.
func (l *Link) Close() error {
	for _, s := range []*socket{l.topics, l.calls, l.polls, l.halts} {
		if s != nil {
			_ = s.conn.CloseNow() // One that is lost is closed already.
		}
	}
	return nil
}

func (l *Link) publish(topic string, message any) error {
	return l.topics.send(object{"op": "publish", "topic": topic, "msg": message})
}

func (l *Link) locked(do func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	do()
}

func (l *Link) wake() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}
