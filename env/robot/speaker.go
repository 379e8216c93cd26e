package robot

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/protocol"
)

// Exchange sends a request once, and hands its reply to decode.
type Exchange func(ctx context.Context, r protocol.Request, decode func(reply []byte, id int64) error) error

// Speaker is the part of a [Link] that speaks the process protocol, whatever carries it.
type Speaker struct {
	exchange Exchange
	spec     *env.Spec
	observes bool
	states   *protocol.StateDecoder
}

// NewSpeaker reads the reply to hello.
func NewSpeaker(hello []byte, id int64, exchange Exchange) (*Speaker, error) {
	spec, err := protocol.DecodeHello(hello, id)
	if err != nil {
		return nil, err
	}
	return &Speaker{exchange, spec, protocol.Observes(hello), protocol.NewStateDecoder(spec)}, nil
}

// Spec returns what the system declared.
func (s *Speaker) Spec() *env.Spec { return s.spec }

// Observe asks for the present state, if the system declared that it can tell.
func (s *Speaker) Observe(ctx context.Context, out *Reading) error {
	if !s.observes {
		return ErrCannotObserve
	}
	return s.read(ctx, protocol.Request{Op: protocol.OpObserve}, s.states.DecodeReset, out)
}

// Reset begins an episode. The protocol has no readings within a reset.
func (s *Speaker) Reset(ctx context.Context, start env.Start, out *Reading, _ Watch) error {
	return s.read(ctx, protocol.Request{Op: protocol.OpReset, Seed: &start.Seed, Start: start.Values}, s.states.DecodeReset, out)
}

// Step takes an action. The protocol has no readings within a step.
func (s *Speaker) Step(ctx context.Context, action env.Action, out *Reading, _ Watch) error {
	return s.read(ctx, protocol.StepRequest(s.spec, action), s.states.DecodeStep, out)
}

func (s *Speaker) read(ctx context.Context, r protocol.Request, decode func([]byte, int64, *env.State) error, out *Reading) error {
	return s.exchange(ctx, r, func(reply []byte, id int64) error { return decode(reply, id, &out.State) })
}
