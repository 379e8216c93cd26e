// Package mqtt reaches a robot that speaks the process protocol through an MQTT 5 broker.
// docs/mqtt.md is the reference.
package mqtt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/gauntlet/gauntlet/env/protocol"
	"github.com/gauntlet/gauntlet/env/robot"
)

const (
	// Ids start at random below this, so that runs do not share them and a float64 holds them.
	// Some JSON libraries print no more than 15 digits.
	firstIDLimit = 9e14
	helloEvery   = 250 * time.Millisecond
)

// Link is a [robot.Link].
type Link struct {
	*robot.Speaker
	broker *broker
	inbox  *inbox

	// turn is held while a request is published, so that a stop cannot overtake a step.
	turn     chan struct{}
	requests protocol.Encoder
	// moved is the id of the latest move, and stopped that of the latest acknowledged stop.
	moved, stopped atomic.Int64
}

// Open connects to the broker and waits for the robot's declaration.
func Open(ctx context.Context, config Config) (*Link, error) {
	to, err := config.endpoint()
	if err != nil {
		return nil, err
	}
	l := &Link{turn: make(chan struct{}, 1), requests: protocol.Encoder{ID: rand.Int64N(firstIDLimit)}}
	will, _ := l.requests.Encode(protocol.Request{Op: protocol.OpStop}) // It holds nothing that JSON cannot.
	l.inbox = newInbox(l.requests.ID)
	overdue := fmt.Errorf("start_timeout (%v) has passed", config.StartTimeout)

	connecting, cancel := context.WithTimeoutCause(ctx, config.StartTimeout, overdue)
	defer cancel()
	if l.broker, err = connect(connecting, to, bytes.Clone(bytes.TrimSpace(will)), l.inbox.receive); err != nil {
		return nil, err
	}
	greeting, cancel := context.WithTimeoutCause(ctx, config.StartTimeout, overdue)
	defer cancel()
	if err := l.greet(greeting); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// greet repeats hello, which moves nothing, for a robot that is still starting.
func (l *Link) greet(ctx context.Context) error {
	hello := protocol.Request{Op: protocol.OpHello, Protocol: protocol.Version}
	id, w, err := l.send(ctx, hello)
	for err == nil || errors.Is(err, errNobodyListens) {
		select {
		case reply := <-w.reply:
			l.Speaker, err = robot.NewSpeaker(reply, id, l.exchange)
			return explain(hello.Op, err)
		case <-ctx.Done():
			if err != nil {
				return fmt.Errorf("%w: %w", err, context.Cause(ctx))
			}
			return l.inbox.silence(hello.Op+" on "+l.broker.replies, w, context.Cause(ctx))
		case <-time.After(helloEvery):
			l.requests.ID = id - 1
			again, _ := l.requests.Encode(hello)
			// Running out of time in the middle of a repeat is no fault of the broker's.
			if latest := l.broker.publish(ctx, bytes.TrimSpace(again)); ctx.Err() == nil {
				err = latest
			}
		}
	}
	return err
}

// Traits leaves the deadlines to the guard.
func (l *Link) Traits() robot.Traits { return robot.Traits{Resets: true} }

// Stop returns nil once the robot has answered that it is safe.
func (l *Link) Stop(ctx context.Context) error {
	id, reply, err := l.ask(ctx, context.Background(), protocol.Request{Op: protocol.OpStop})
	if err != nil {
		return err
	}
	if err := protocol.DecodeEmpty(reply, id); err != nil {
		return explain(protocol.OpStop, err)
	}
	l.stopped.Store(id)
	return nil
}

// Close leaves the robot running for the next client. If it may still be moving, the broker
// is left to publish the last will.
func (l *Link) Close() error {
	l.broker.close(l.moved.Load() > l.stopped.Load())
	return nil
}

func (l *Link) exchange(ctx context.Context, r protocol.Request, decode func([]byte, int64) error) error {
	id, reply, err := l.ask(ctx, l.inbox.trouble, r)
	if err != nil {
		return err
	}
	return explain(r.Op, decode(reply, id))
}

// ask sends a request once and waits for its reply, unless trouble has ended.
func (l *Link) ask(ctx, trouble context.Context, r protocol.Request) (id int64, reply []byte, err error) {
	if err := context.Cause(trouble); err != nil {
		return 0, nil, err
	}
	id, w, err := l.send(ctx, r)
	defer l.inbox.forget(id)
	if err != nil {
		return 0, nil, err
	}
	select {
	case reply = <-w.reply:
		return id, reply, nil
	case <-trouble.Done():
		err = context.Cause(trouble)
	case <-l.broker.client.Done():
		err = l.broker.lost()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	// A reply that came just before the end still tells what the robot did.
	if len(w.reply) > 0 {
		return id, <-w.reply, nil
	}
	return 0, nil, l.inbox.silence(r.Op, w, err)
}

func (l *Link) send(ctx context.Context, r protocol.Request) (int64, *wait, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return 0, nil, fmt.Errorf("%s was not sent: %w", r.Op, context.Cause(ctx))
	}
	message, err := l.requests.Encode(r)
	if err != nil {
		return 0, nil, err
	}
	id := l.requests.ID
	if r.Op == protocol.OpReset || r.Op == protocol.OpStep {
		l.moved.Store(id)
	}
	w := l.inbox.expect(id)
	return id, w, l.broker.publish(ctx, bytes.TrimSpace(message))
}

func explain(op string, err error) error {
	if refusal, ok := errors.AsType[protocol.ErrorReply](err); ok {
		return fmt.Errorf("the robot answered %s with %w", op, refusal)
	}
	if err != nil {
		return fmt.Errorf("the robot's reply to %s is invalid: %w", op, err)
	}
	return nil
}
