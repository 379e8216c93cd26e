package ros

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
)

// source is a [Source] and what has come from it. The link's mutex guards the second part.
type source struct {
	Source
	request object
	fields  []*field
	tests   []test

	latest  object
	arrived time.Time
	// lag is how old the latest message was on arrival.
	lag time.Duration
	// heard and stamp are about the previous message, believed or not, and doubt says why it was not.
	heard bool
	stamp time.Duration
	doubt string
}

func (s *source) name() string { return cmp.Or(s.Topic, s.Service, "the goal's outcome") }

// streams reports whether the source is a topic that keeps speaking.
func (s *source) streams() bool { return s.Topic != "" && !s.OnChange }

// test is a [Failure] that is ready to judge messages.
type test struct {
	Failure
	kind  int
	field *field
}

func (t test) fails(value float64) bool {
	if t.Below == nil && t.Above == nil && t.Equals == nil {
		return value != 0
	}
	return (t.Below == nil || value < *t.Below) && (t.Above == nil || value > *t.Above) && (t.Equals == nil || value == *t.Equals)
}

// asTime reads a ROS 1 or a ROS 2 time. It is zero if there is none.
func asTime(value any) time.Duration {
	fields, _ := value.(object)
	part := func(key string) time.Duration {
		number, _ := fields[key].(float64)
		return time.Duration(number)
	}
	return (part("sec")+part("secs"))*time.Second + part("nanosec") + part("nsecs")
}

// hear takes a topic's message, unless it may be latched, a repeat or old.
func (l *Link) hear(s *source, message object) {
	header, _ := message["header"].(object)
	stamp, previous, heard := asTime(header["stamp"]), s.stamp, s.heard
	s.heard, s.stamp = true, stamp
	var lag time.Duration
	if stamp != 0 {
		lag = max(0, l.clock-stamp)
	}
	switch {
	case s.OnChange:
		l.accept(s, message, 0)
	case !heard:
		s.doubt = "it sent one message, which may be latched; set on_change if it speaks only then"
	case stamp != 0 && stamp <= previous:
		s.doubt = "its stamps do not advance"
	case lag > l.plan.MaxAge:
		s.doubt = fmt.Sprintf("its stamps are %v behind the robot's clock, and max_age is %v", lag.Round(time.Millisecond), l.plan.MaxAge)
	default:
		l.accept(s, message, lag)
	}
}

// accept judges every message, so that a touch between two readings is not missed.
func (l *Link) accept(s *source, message object, lag time.Duration) {
	s.latest, s.arrived, s.lag, s.doubt = message, time.Now(), lag, "it fell silent"
	for _, t := range s.tests {
		if value, err := t.field.read(message); err != nil {
			l.unreadable = cmp.Or(l.unreadable, err)
		} else if t.fails(value) {
			l.failed[t.kind] = true
		}
	}
	l.wake()
}

// poll asks for the robot's time, and then each service that is a source.
func (l *Link) poll(ctx context.Context) error {
	l.polled = time.Now()
	if l.plan.Rosapi != "" {
		answer, err := l.polls.ask(ctx, l.plan.Rosapi+"/get_time", object{})
		if err != nil {
			return err
		}
		l.locked(func() { l.clock = asTime(answer["time"]) })
	}
	for _, s := range l.sources {
		if s.Service == "" {
			continue
		}
		answer, err := l.polls.ask(ctx, s.Service, fill(s.request, nil))
		if err != nil {
			return err
		}
		l.locked(func() { l.accept(s, answer, 0) })
	}
	return nil
}

// awaitFresh returns once every stream has spoken anew.
func (l *Link) awaitFresh(r *run) error {
	if err := l.poll(r.ctx); err != nil {
		return err
	}
	since := time.Now()
	var behind string
	fresh, err := r.await(l.plan.Timeout, func() bool {
		i := slices.IndexFunc(l.sources, func(s *source) bool {
			return s.streams() && !s.arrived.After(since) || len(s.fields) > 0 && s.latest == nil
		})
		if i >= 0 {
			behind = fmt.Sprintf("no fresh message on %s within %v: %s", l.sources[i].name(), l.plan.Timeout,
				cmp.Or(l.sources[i].doubt, "none has come; check its name and type, and rosbridge's log"))
		}
		return i < 0
	})
	if err == nil && !fresh {
		return errors.New(behind)
	}
	return err
}

// read fills out from the latest messages. The caller holds the mutex.
func (l *Link) read(out *robot.Reading) error {
	out.Clear()
	if l.unreadable != nil {
		return l.unreadable
	}
	for i, f := range l.plan.fields {
		value, err := f.read(f.source.latest)
		if err != nil {
			return err
		}
		if i < len(out.Observation) {
			out.Observation[i] = value
		} else {
			out.Measurements[i-len(out.Observation)] = value
		}
	}
	for _, s := range l.sources {
		if !s.OnChange {
			out.Age = max(out.Age, time.Since(s.arrived)+s.lag)
		}
	}
	return nil
}

// report adds the failures seen so far, which end the episode. The caller holds the mutex.
func (l *Link) report(out *robot.Reading) {
	for kind, failed := range l.failed {
		if failed {
			out.Fail(kind, "")
			out.End = env.Terminated
		}
	}
}
