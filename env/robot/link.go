// Package robot connects a tester to a physical system. A [Link] carries readings and
// commands, and the guard, which every link is used through, decides what may be sent.
// docs/execute.md is the reference.
package robot

import (
	"context"
	"errors"
	"time"

	"github.com/gauntlet/gauntlet/env"
)

// Link is one connection to one physical system.
//
// Opening a link, Observe and Close send nothing that could move the system, not even a
// command to stand still. A link never sends a Reset or a Step twice, and never
// reconnects: any trouble is an error that names its cause, and the guard then calls
// Stop. A missing value is such an error, never a zero.
//
// Calls return soon after their context ends. The context given when a link is opened
// bounds the opening alone, so that Stop still works after an interruption.
type Link interface {
	Spec() *env.Spec
	Traits() Traits

	// Observe reads the system as it is. It returns [ErrCannotObserve] if there is no way to.
	Observe(ctx context.Context, out *Reading) error
	// Reset begins an episode, and may move the system. It is called only with Traits.Resets.
	// A link that has readings meanwhile shows them as Step does, the first before it sends anything.
	Reset(ctx context.Context, start env.Start, out *Reading, watch Watch) error
	// Step takes one action and waits for its outcome. If readings arrive meanwhile, it puts
	// each in out and calls watch, on the caller's goroutine; an error from watch
	// is returned at once, wrapped or not, with out left as it is.
	Step(ctx context.Context, action env.Action, out *Reading, watch Watch) error
	// Stop makes the system safe, and returns nil only once that is acknowledged as far as the
	// protocol can. It may be called during any other call, after any error, and repeatedly.
	// Steps may follow it.
	Stop(ctx context.Context) error
	Close() error
}

// Watch lets the guard judge a reading taken in the middle of a step or a reset. It may be nil.
type Watch func(interim *Reading) error

// ErrCannotObserve means that the system reports only in answer to a reset or a step.
var ErrCannotObserve = errors.New("the system cannot be observed without moving it")

// Reading is a state of a physical system. A link is handed a cleared one, sized for its spec.
type Reading struct {
	env.State
	// Age is how old the oldest value was when the link handed it over. It is zero for an
	// answer that the system made on request and said no more about.
	Age time.Duration
}

// NewReading returns a cleared reading, sized for spec.
func NewReading(spec *env.Spec) *Reading { return &Reading{State: env.NewStates(spec, 1)[0]} }

// Clear readies the reading for a link.
func (r *Reading) Clear() {
	r.State.Clear()
	r.Age = 0
}

// Traits is what the guard must know of a link besides its spec.
type Traits struct {
	// Resets means that Reset works. Without it a person resets, and Observe begins an episode.
	Resets bool
	// Timeout is the longest that a healthy call takes, and MaxAge the oldest that a healthy
	// reading is. They stand in for the safety settings of those names; zero means no opinion.
	Timeout, MaxAge time.Duration
}
