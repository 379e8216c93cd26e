package process

import (
	"context"
	"errors"
	"time"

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
	*robot.Speaker
	timeout time.Duration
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
	child, err := startChild(context.WithoutCancel(ctx), program, config, lastWords, newPlainOutlet)
	if err != nil {
		return nil, err
	}
	l := &Link{switchboard: newSwitchboard(child), timeout: config.Timeout}
	missed := &timeoutError{limit: config.StartTimeout}
	ctx, cancel := context.WithTimeoutCause(ctx, missed.limit, missed)
	defer cancel()
	err = l.call(ctx, hello, func(line []byte, id int64) (err error) {
		l.Speaker, err = robot.NewSpeaker(line, id, l.call)
		return err
	})
	if errors.Is(err, missed) {
		err = child.explain(protocol.OpHello, missed)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Traits implements [robot.Link].
func (l *Link) Traits() robot.Traits { return robot.Traits{Resets: true, Timeout: l.timeout} }

// Stop implements [robot.Link].
func (l *Link) Stop(ctx context.Context) error {
	return l.call(ctx, protocol.Request{Op: protocol.OpStop}, protocol.DecodeEmpty)
}

// call leaves the program running after any trouble, so that it can still be told to stop.
func (l *Link) call(ctx context.Context, r protocol.Request, decode decoder) error {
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
		return l.child.explain(r.Op, err)
	}
	return nil
}

// Log implements [env.Logger].
func (l *Link) Log() string { return l.child.log.String() }

// Close ends the program.
func (l *Link) Close() error {
	l.mutex.Lock()
	text := farewell(&l.requests)
	l.mutex.Unlock()
	l.child.stop(text)
	return nil
}
