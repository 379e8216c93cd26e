package robot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Guard stands between a tester and a link. As an [env.Lane] it refuses to act until it is
// armed. Trouble stops the system, loses the episode, and lets no other begin.
type Guard struct {
	Safety
	ctx  context.Context
	link Link
	spec *env.Spec

	limits    *limits
	zones     []zone
	heartbeat *quantity
	watch     Watch

	// arming is nil until the guard is armed.
	arming *Arming
	detach func() bool

	reading *Reading
	// arrived is when the reading did, and sent when the latest command left.
	arrived, sent time.Time
	steps         int
	wanted        []float64
	trouble       error

	// brake guards what follows, since an interruption stops the system from another goroutine.
	brake       sync.Mutex
	mayBeMoving bool
	stopErr     error
}

// Arming is what a guard needs before it lets anything move.
type Arming struct {
	Journal *Journal
	// Horizon gives the most steps of the episode under way.
	Horizon func() int
	// Ask returns once a person has prepared a start.
	Ask func(ctx context.Context, start env.Start) error
}

var errUnarmed = errors.New("the guard is not armed")

// NewGuard takes over a link, unless it returns an error. Once ctx ends, the system is stopped.
func NewGuard(ctx context.Context, link Link, safety Safety) (g *Guard, err error) {
	g = &Guard{ctx: ctx, link: link, spec: new(*link.Spec()), reading: NewReading(link.Spec())}
	g.spec.Snapshots, g.spec.Learns, g.watch = false, false, g.watchStep
	if g.Safety, err = safety.settle(link.Traits()); err != nil {
		return nil, err
	}
	if g.limits, err = newLimits(safety, g.spec); err != nil {
		return nil, err
	}
	if g.zones, err = newZones(safety.Zones, g.spec); err != nil {
		return nil, err
	}
	if safety.Heartbeat != "" {
		field, err := findField("heartbeat", safety.Heartbeat, g.spec)
		if g.heartbeat = &field; err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Spec is the link's, with the failures of the zones.
func (g *Guard) Spec() *env.Spec { return g.spec }

// AsksPerson reports whether episodes wait for a person.
func (g *Guard) AsksPerson() bool { return g.Safety.Reset != byLink }

// SendsReset reports whether the link is given each episode's start.
func (g *Guard) SendsReset() bool { return g.Safety.Reset != byPerson }

// Look observes the system before anything moves. The state is nil if there is no way to.
func (g *Guard) Look() (*env.State, error) {
	err := g.read("observe", g.Timeout, g.observe)
	switch blind := errors.Is(err, ErrCannotObserve); {
	case blind && !g.SendsReset():
		return nil, setting.Errorf("reset", "%v, so a person alone cannot begin an episode; choose both", err)
	case blind:
		return nil, nil
	case err == nil && !g.AsksPerson():
		// A person would first have the chance to carry it back.
		err = g.checkFence(&g.reading.State)
	}
	return &g.reading.State, err
}

// Vet returns any objection to a planned episode that does not depend on how it goes.
func (g *Guard) Vet(start env.Start, actions []env.Action) error {
	for step, action := range actions {
		if err := g.limits.check(action, nil); err != nil {
			return fmt.Errorf("step %d: %w", step+1, err)
		}
	}
	return g.admitStart(start)
}

// Rehearse has act choose an action for the state that [Guard.Look] gave, and returns any
// objection to it. Nothing is sent.
func (g *Guard) Rehearse(act func(state *env.State) env.Action) error {
	defer g.limits.rest()
	if !g.limits.mask(&g.reading.State) {
		return errNoAction
	}
	return g.limits.admit(act(&g.reading.State), &g.reading.State)
}

// Arm lets the system move.
func (g *Guard) Arm(arming Arming) {
	g.arming = &arming
	g.moves()
	g.detach = context.AfterFunc(g.ctx, func() { _ = g.stop() })
}

// Trouble is what ended the run, if anything has.
func (g *Guard) Trouble() error { return g.trouble }

// Log implements [env.Logger].
func (g *Guard) Log() string {
	if logger, ok := g.link.(env.Logger); ok {
		return logger.Log()
	}
	return ""
}

// moves is called both before and after a command, so that no stop in between counts as the last.
func (g *Guard) moves() {
	g.brake.Lock()
	defer g.brake.Unlock()
	g.mayBeMoving = true
}

// stop does nothing if the system is known to stand still.
func (g *Guard) stop() (err error) {
	g.brake.Lock()
	defer g.brake.Unlock()
	if !g.mayBeMoving {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(g.ctx), g.StopTimeout)
	defer cancel()
	if err = g.link.Stop(ctx); err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no answer within %v", g.StopTimeout)
	}
	g.mayBeMoving, g.stopErr = err != nil, err
	return err
}

// Unstopped means that the system may still be moving.
type Unstopped struct{ Cause error }

func (u Unstopped) Error() string {
	return "STOP WAS NOT ACKNOWLEDGED (" + u.Cause.Error() + "): the system may still be moving; use its emergency stop"
}

// Close stops an armed system and closes the link. It returns [Unstopped] or an error of the journal.
func (g *Guard) Close() error {
	if g.link == nil {
		return nil
	}
	var err error
	if g.arming != nil {
		g.detach()
		if err = g.stop(); err != nil {
			err = Unstopped{err}
		}
		err = cmp.Or(err, g.arming.Journal.finish(g.stopErr))
	}
	_ = g.link.Close() // All that matters has been sent.
	g.brake.Lock()
	defer g.brake.Unlock()
	g.link, g.mayBeMoving = nil, false
	return err
}
