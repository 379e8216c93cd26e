package scenario

import (
	"fmt"
	"io"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

// Wire carries the process protocol to one copy of a system.
type Wire interface {
	// Ask hands the reply to decode, or else gives the cause for which the episode is lost.
	Ask(r protocol.Request, decode func(line []byte, id int64) error) (lost string, err error)
	env.Logger
	io.Closer
}

// Remote is a [System] at the other end of a [Wire].
type Remote struct {
	Wire
	// Version is what the system declared in hello.
	Version string

	handlers  []*definition
	variables []string
	greeted   bool
}

// NewRemote readies a Remote for the model. Its Wire must be set to one that has called Greet.
func NewRemote(model *Model) *Remote {
	r := &Remote{handlers: model.handlers}
	for _, variable := range model.reported {
		r.variables = append(r.variables, variable.bareName())
	}
	return r
}

// Greet checks a reply to hello against the model.
func (r *Remote) Greet(line []byte, id int64) error {
	offer, err := protocol.DecodeOffer(line, id)
	if err != nil {
		return err
	}
	for _, handler := range r.handlers {
		if !slices.Contains(offer.Calls, handler.name) {
			return fmt.Errorf(`its "calls" lack %q, which the model has`, handler.name)
		}
	}
	if r.greeted && offer.Version != r.Version {
		return fmt.Errorf("it was version %q, and is %q after a restart", r.Version, offer.Version)
	}
	r.Version, r.greeted = offer.Version, true
	return nil
}

// Reset implements [System].
func (r *Remote) Reset(seed int64) (Reply, error) {
	return r.ask(protocol.Request{Op: protocol.OpReset, Seed: &seed})
}

// Call implements [System].
func (r *Remote) Call(call Call) (Reply, error) {
	return r.ask(protocol.Request{Op: protocol.OpCall, Call: (*protocol.Call)(&call)})
}

func (r *Remote) ask(request protocol.Request) (Reply, error) {
	var answer protocol.Answer
	cause, err := r.Ask(request, func(line []byte, id int64) (err error) {
		answer, err = protocol.DecodeAnswer(line, id, r.variables)
		return err
	})
	if cause != "" {
		return Reply{}, lostTo(cause)
	}
	return Reply(answer), err
}

// lostTo is [ErrLost] in the words of its cause alone.
type lostTo string

func (l lostTo) Error() string { return string(l) }
func (l lostTo) Unwrap() error { return ErrLost }
