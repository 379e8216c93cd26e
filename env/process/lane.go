package process

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

var hello = protocol.Request{Op: protocol.OpHello, Protocol: protocol.Version}

// decoder reads the reply to the request with this id.
type decoder = func(line []byte, id int64) error

// lane is one copy of the system, through all its restarts.
type lane struct {
	ctx     context.Context
	config  Config
	program string
	outlet  newOutlet

	spec     *env.Spec
	loop     *closedLoop
	child    *child
	requests protocol.Encoder
	states   *protocol.StateDecoder
	// A system that learns or has mutants is given these again when it is restarted.
	configuration env.Configuration
	learned       json.RawMessage
	// down says why the child cannot be asked anything. Only a loss is ever undone.
	down error
}

// launch runs the program, and hands its reply to hello to greet.
func (l *lane) launch(greet decoder) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	child, err := startChild(l.ctx, l.program, l.config, 0, l.outlet)
	if err != nil {
		return err
	}
	l.child, l.down = child, nil
	return l.ask(hello, l.config.StartTimeout, greet)
}

// start runs the program, greets it, and brings it to where any earlier one was.
func (l *lane) start() error {
	// A controller that does not fit is the config's fault, not a breach of the protocol.
	var misfit error
	err := l.launch(func(line []byte, id int64) error {
		spec, err := protocol.DecodeHello(line, id)
		if err != nil {
			return err
		}
		if l.loop, misfit = l.config.closeLoop(spec, line); l.loop != nil {
			spec.Version += "+" + l.loop.Version
		}
		if l.spec != nil {
			return sameHello(l.spec, spec)
		}
		l.spec, l.states = spec, protocol.NewStateDecoder(spec)
		return nil
	})
	if err = cmp.Or(err, misfit); err != nil || !l.spec.Learns && len(l.spec.Mutants) == 0 {
		return err
	}
	if err := l.Configure(l.configuration); err != nil || !l.spec.Learns || l.learned == nil {
		return err
	}
	return l.Restore(l.learned)
}

func (l *lane) restartIfLost() error {
	if _, lost := errors.AsType[loss](l.down); lost {
		return l.start()
	}
	return nil
}

func (l *lane) Reset(start env.Start, out *env.State) error {
	if err := l.restartIfLost(); err != nil {
		return endIfLost(err, out)
	}
	err := l.ask(protocol.Request{Op: protocol.OpReset, Seed: &start.Seed, Start: start.Values}, l.config.Timeout, func(line []byte, id int64) error {
		return l.states.DecodeReset(line, id, out)
	})
	l.loop.see(out)
	return endIfLost(err, out)
}

func (l *lane) Step(action env.Action, out *env.State) error {
	control, err := l.loop.control()
	if err != nil {
		return err
	}
	request := protocol.StepRequest(l.spec, action)
	request.Control = control
	err = l.ask(request, l.config.Timeout, func(line []byte, id int64) error {
		return l.states.DecodeStep(line, id, out)
	})
	l.loop.see(out)
	return endIfLost(err, out)
}

func endIfLost(err error, out *env.State) error {
	if cause, lost := errors.AsType[loss](err); lost {
		out.Clear()
		out.End, out.Cause = env.Lost, string(cause)
		return nil
	}
	return err
}

func (l *lane) Snapshot() (snapshot []byte, err error) {
	err = l.ask(protocol.Request{Op: protocol.OpSnapshot}, l.config.Timeout, func(line []byte, id int64) (err error) {
		if snapshot, err = protocol.DecodeSnapshot(line, id); err == nil {
			snapshot, err = l.loop.pack(snapshot)
		}
		return err
	})
	if err == nil {
		l.learned = snapshot
	}
	return snapshot, err
}

func (l *lane) Restore(snapshot []byte) error {
	if err := l.restartIfLost(); err != nil {
		return err
	}
	plant := l.loop.unpack(snapshot)
	if !json.Valid(plant) {
		return fmt.Errorf("%w, or was not taken from this system", env.ErrBadSnapshot)
	}
	err := l.tell(protocol.Request{Op: protocol.OpRestore, Snapshot: plant})
	if err == nil {
		l.learned = snapshot
	}
	return err
}

func (l *lane) Configure(configuration env.Configuration) error {
	l.configuration = configuration
	l.configuration.Mutants = slices.Clone(configuration.Mutants)
	return l.tell(protocol.Request{Op: protocol.OpConfigure, Configuration: &configuration})
}

// tell sends a request whose reply is empty.
func (l *lane) tell(r protocol.Request) error {
	if err := l.restartIfLost(); err != nil {
		return err
	}
	return l.ask(r, l.config.Timeout, protocol.DecodeEmpty)
}

// ask sends a request and hands the reply to decode. Any trouble takes the lane down.
func (l *lane) ask(r protocol.Request, timeout time.Duration, decode decoder) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	if l.down != nil {
		return l.down
	}
	message, err := l.requests.Encode(r)
	if err != nil {
		return err
	}
	line, err := l.child.exchange(message, timeout)
	if err == nil {
		err = decode(line, l.requests.ID)
	}
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[protocol.ErrorReply](err); ok && r.Op == protocol.OpReset && errors.Is(err, env.ErrBadStart) {
		return protocol.RefusedStart(l.child.censor.Replace(string(refusal)))
	}
	if l.ctx.Err() == nil {
		l.down = l.child.explain(r.Op, err)
		l.stopChild()
	}
	if cancelled := l.ctx.Err(); cancelled != nil {
		return cancelled
	}
	return l.down
}

func (l *lane) Log() string {
	if l.child == nil {
		return ""
	}
	return l.child.log.String()
}

func (l *lane) Close() error {
	l.stopChild()
	l.down = errors.New("the system has been closed")
	return nil
}

func (l *lane) stopChild() {
	if l.child != nil {
		l.child.stop(farewell(&l.requests))
	}
}

func farewell(requests *protocol.Encoder) string {
	line, _ := requests.Encode(protocol.Request{Op: protocol.OpClose}) // It holds nothing that JSON cannot.
	return string(line)
}
