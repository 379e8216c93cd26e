package valetudo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"
)

// fix is the latest that is known of the robot.
type fix struct {
	condition
	point [2]float64
	tile  [2]int
	// floor says for each mark whether the robot can be sent there.
	floor []bool
	// text is the map as sent. It has no time in it, but differs whenever the robot has sent one.
	text []byte
	// renewed means that the latest reading brought another map.
	renewed bool
	// due is the time from which another map is owed, or zero while the robot has stood
	// still since its last.
	due time.Time
	age time.Duration
}

// read asks for the condition first, so that a map which is new after a halt shows its place.
func (l *Link) read(ctx context.Context) error {
	f, asked := &l.fix, time.Now()
	text, err := l.client.get(ctx, "state/attributes")
	if err == nil {
		f.condition, err = parseCondition(text)
	}
	if err == nil {
		text, err = l.client.get(ctx, "state/map")
	}
	if err != nil {
		return err
	}
	if f.renewed = f.text == nil || !bytes.Equal(text, f.text); f.renewed {
		chart, err := parseChart(text)
		if err == nil {
			f.point, err = chart.position()
		}
		if err != nil {
			return err
		}
		f.text, f.tile, f.floor = text, l.grid.follow(f.tile, f.point), chart.onFloor(l.targets)
	}
	if f.age = 0; f.due.IsZero() && f.moving || !f.due.IsZero() && f.renewed {
		f.due = time.Now()
	} else if !f.due.IsZero() {
		f.age = max(asked.Sub(f.due), 0)
	}
	if f.age > l.config.StaleAfter {
		return fmt.Errorf("the robot's position is stale: its map has not changed for %v", f.age.Round(time.Millisecond))
	}
	return nil
}

// until reads the robot again and again, until done says so or fails.
func (l *Link) until(ctx context.Context, done func() (bool, error)) error {
	for {
		if err := l.read(ctx); err != nil {
			return err
		}
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(l.config.Poll):
		}
	}
}

// settle waits until the robot is at rest and its place is known. It calls see at each reading.
func (l *Link) settle(ctx context.Context, see func() error) error {
	f, began, rested := &l.fix, time.Now(), false
	return l.until(ctx, func() (bool, error) {
		if err := see(); err != nil {
			return false, err
		}
		if f.moving && time.Since(began) > l.config.StaleAfter {
			return false, errors.New("the robot keeps moving, though it should stand still")
		}
		// A robot that had reached its target has had nowhere to go since that map.
		settled := !f.moving && (f.due.IsZero() || rested && f.renewed || l.arrived())
		if rested = !f.moving; settled {
			f.due, f.age = time.Time{}, 0
		}
		return settled, nil
	})
}

func unwatched() error { return nil }

// arrived reports whether the robot is near the centre of the latest target.
func (l *Link) arrived() bool {
	const near = 0.25
	return l.target >= 0 && l.grid.offset(l.fix.point, l.marks[l.target]) <= near
}

// drive sends the robot to a mark, and stops it once there is true, it has halted by itself or
// the time is up. Stops is the count of calls to Stop when the caller's work began.
func (l *Link) drive(ctx context.Context, stops int64, mark int, limit time.Duration, there func() bool, see func() error) error {
	if err := l.send(ctx, stops, mark); err != nil {
		return err
	}
	f, began, setOff := &l.fix, time.Now(), false
	err := l.until(ctx, func() (bool, error) {
		setOff = setOff || f.moving
		err, late := see(), time.Since(began) > limit
		if err == nil && late && !setOff && !there() {
			err = fmt.Errorf("the robot accepted a target, but had not set off after %v", limit)
		}
		return there() || setOff && !f.moving || late, err
	})
	if err == nil {
		err = l.client.stop(ctx)
	}
	if err != nil {
		return err
	}
	return l.settle(ctx, see)
}

// send is the one place from which the robot is set in motion.
func (l *Link) send(ctx context.Context, stops int64, mark int) error {
	tile, target, battery := l.marks[mark], l.targets[mark], l.fix.battery
	switch least := l.config.MinBattery; {
	case !l.fix.floor[mark]:
		return fmt.Errorf("tile %d,%d is at %d,%d cm, which is not on the floor of the robot's map", tile[0], tile[1], target[0], target[1])
	case least > 0 && battery == nil:
		return errors.New("the robot reports no battery level; min_battery: 0 does without")
	case least > 0 && *battery < least:
		return fmt.Errorf("the robot's battery is at %v%%, below min_battery", *battery)
	}
	l.sending.Lock()
	defer l.sending.Unlock()
	if l.stops.Load() != stops {
		return errStopped
	}
	l.target, l.fix.due = mark, time.Now()
	return l.client.goTo(ctx, target)
}

var errStopped = errors.New("the robot was stopped")

// Stop implements [robot.Link].
func (l *Link) Stop(ctx context.Context) error {
	l.stops.Add(1)
	// A target that is on its way could overtake this stop, so stops go on until it has arrived.
	for !l.sending.TryLock() {
		_ = l.client.stop(ctx)
		select {
		case <-ctx.Done():
			return fmt.Errorf("a target was still on its way to the robot: %w", context.Cause(ctx))
		case <-time.After(min(l.config.Poll, 100*time.Millisecond)):
		}
	}
	defer l.sending.Unlock()
	return l.client.stop(ctx)
}
