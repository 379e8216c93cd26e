package robot

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/env"
)

// errCrossed cuts a step short at a reading that is sound, but in a zone or beyond the fence.
var errCrossed = errors.New("a line was crossed")

func (g *Guard) checkReading(reading *Reading) error {
	if reading.End == env.Lost {
		return errors.New(reading.Cause)
	}
	if err := reading.Check(g.link.Spec()); err != nil {
		return fmt.Errorf("a reading is unusable: %w", err)
	}
	return g.checkAge(reading.Age)
}

func (g *Guard) checkAge(age time.Duration) error {
	if age > g.MaxAge {
		return fmt.Errorf("the watchdog tripped: the reading is stale, %v old where max_age is %v", age.Round(time.Millisecond), g.MaxAge)
	}
	return nil
}

func (g *Guard) checkFence(state *env.State) error {
	if side := g.limits.fence.beyond(state); side != nil {
		return fmt.Errorf("the system is outside the geofence: %s is %.6g, and the fence has %s", side.name, side.value.in(state), side.describe(state))
	}
	return nil
}

func (g *Guard) watchStep(interim *Reading) error {
	if err := g.checkReading(interim); err != nil {
		return err
	}
	state := &interim.State
	if g.limits.fence.beyond(state) != nil || slices.ContainsFunc(g.zones, func(z zone) bool { return z.holds(state) }) {
		return errCrossed
	}
	return nil
}

// watchReset returns the watch for one reset, or nil if there is no place to keep the system from.
// An episode may have ended in a zone, so the reset is free to leave those in which it begins.
func (g *Guard) watchReset() Watch {
	if len(g.limits.fence)+len(g.zones) == 0 {
		return nil
	}
	leaving := slices.Repeat([]bool{true}, len(g.zones))
	return func(interim *Reading) error {
		if err := g.checkReading(interim); err != nil {
			return err
		}
		for i, z := range g.zones {
			inside := z.holds(&interim.State)
			if leaving[i] = leaving[i] && inside; inside && !leaving[i] && !z.resetMayCross {
				return fmt.Errorf("the reset entered %s; if that is harmless, give the zone reset_may_cross: true", g.describeZone(z, &interim.State))
			}
		}
		return g.checkFence(&interim.State)
	}
}

// admitStart refuses a start that would send the system where it must not be.
func (g *Guard) admitStart(start env.Start) error {
	for _, z := range g.zones {
		if z.holdsStart(start) {
			return fmt.Errorf("the start lies inside %s", g.describeZone(z, nil))
		}
	}
	return g.limits.admitStart(start)
}

func (g *Guard) describeZone(z zone, state *env.State) string {
	return fmt.Sprintf("the zone of %q (%s)", g.spec.Failures[z.kind].Name, z.describe(state))
}
