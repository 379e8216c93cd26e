package process

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// lastWords is how long a robot's driver outlives a Gauntlet that is killed, to notice that its
// input has ended and to stop the robot.
const lastWords = 5 * time.Second

// Link is a [robot.Link] to a program that drives a physical system.
type Link struct {
	*switchboard
	timeout  time.Duration
	spec     *env.Spec
	observes bool
	states   *protocol.StateDecoder
}

// OpenLink starts the program and reads its declaration.
func OpenLink(ctx context.Context, config Config) (*Link, error) {
	program, err := config.findProgram()
	if err != nil {
		return nil, err
	}
	if config.Restarts > 0 {
		return nil, setting.Errorf("restarts", "must be 0: a physical system is never restarted")
	}
	child, err := startChild(context.WithoutCancel(ctx), program, config.Command[1:], config.Dir, lastWords)
	if err != nil {
		return nil, err
	}
	l := &Link{switchboard: newSwitchboard(child), timeout: config.Timeout}
	missed := &timeoutError{limit: config.StartTimeout}
	ctx, cancel := context.WithTimeoutCause(ctx, missed.limit, missed)
	defer cancel()
	err = l.call(ctx, protocol.Request{Op: protocol.OpHello, Protocol: protocol.Version}, func(line []byte, id int64) (err error) {
		if l.spec, err = protocol.DecodeHello(line, id); err == nil {
			l.observes, l.states = protocol.Observes(line), protocol.NewStateDecoder(l.spec)
		}
		return err
	})
	if errors.Is(err, missed) {
		err = explain(protocol.OpHello, missed, l.Log())
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Spec implements [robot.Link].
func (l *Link) Spec() *env.Spec { return l.spec }

// Traits implements [robot.Link].
func (l *Link) Traits() robot.Traits { return robot.Traits{Resets: true, Timeout: l.timeout} }

// Observe implements [robot.Link].
func (l *Link) Observe(ctx context.Context, out *robot.Reading) error {
	if !l.observes {
		return robot.ErrCannotObserve
	}
	return l.read(ctx, protocol.Request{Op: protocol.OpObserve}, l.states.DecodeReset, out)
}

// Reset implements [robot.Link].
func (l *Link) Reset(ctx context.Context, start env.Start, out *robot.Reading) error {
	return l.read(ctx, protocol.Request{Op: protocol.OpReset, Seed: &start.Seed, Start: start.Values}, l.states.DecodeReset, out)
}

// Step implements [robot.Link]. The protocol has no readings within a step.
func (l *Link) Step(ctx context.Context, action env.Action, out *robot.Reading, _ robot.Watch) error {
	return l.read(ctx, protocol.StepRequest(l.spec, action), l.states.DecodeStep, out)
}

// Stop implements [robot.Link].
func (l *Link) Stop(ctx context.Context) error {
	return l.call(ctx, protocol.Request{Op: protocol.OpStop}, protocol.DecodeEmpty)
}

func (l *Link) read(ctx context.Context, r protocol.Request, decode func([]byte, int64, *env.State) error, out *robot.Reading) error {
	return l.call(ctx, r, func(line []byte, id int64) error { return decode(line, id, &out.State) })
}

// call leaves the program running after any trouble, so that it can still be told to stop.
func (l *Link) call(ctx context.Context, r protocol.Request, decode func(line []byte, id int64) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	sent, err := l.send(r)
	if err != nil {
		return err
	}
	select {
	case <-sent.answered:
	case <-l.ended:
	case <-ctx.Done():
	}
	// A reply that came just before the end still tells what the system did.
	select {
	case <-sent.answered:
		err = decode(sent.reply, sent.id)
	default:
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err = l.ending
	}
	if err != nil {
		return explain(r.Op, err, l.Log())
	}
	return nil
}

// Log implements [env.Logger].
func (l *Link) Log() string { return l.child.log.String() }

// Close ends the program.
func (l *Link) Close() error {
	l.mutex.Lock()
	farewell, _ := l.requests.Encode(protocol.Request{Op: protocol.OpClose}) // It holds nothing that JSON cannot.
	text := string(farewell)
	l.mutex.Unlock()
	l.child.stop(text)
	return nil
}

func surplus(line []byte) error {
	return fmt.Errorf("the system printed %s, which answers no request; send exactly one reply for each", protocol.Quote(string(line)))
}
