package valetudo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Referee keeps the rules of the vacuum game. The features of its actions are the marks' tiles.
type Referee interface {
	Spec() *env.Spec
	Arrange(start env.Start) (tile [2]int, err error)
	Restart()
	Free(tile [2]int) bool
	Report(tile [2]int, out *env.State)
	Mark(at, mark [2]int) error
	Judge(from, to [2]int, out *env.State)
}

// Link is a [robot.Link]. The robot stands still between its calls.
type Link struct {
	config  Config
	client  *client
	referee Referee
	grid    grid
	// marks has each action's tile, and targets that tile's centre on the map.
	marks, targets [][2]int

	fix fix
	// target is the mark to which the robot was last sent, or -1.
	target int
	// reported is the tile on which the tester takes the robot to be.
	reported [2]int
	observed bool

	sending sync.Mutex
	stops   atomic.Int64
}

// Open checks that the robot can play, and that the room lies on its map. It moves nothing.
func Open(ctx context.Context, config Config, referee Referee) (*Link, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	client, err := newClient(config)
	switch {
	case err != nil:
		return nil, err
	case len(config.Origin) != 2:
		return nil, setting.Errorf("origin", "needs two numbers, [x, y]: the centre of tile 0,0 on the robot's map, in cm")
	case config.Poll >= config.StaleAfter:
		return nil, setting.Errorf("poll", "must be shorter than stale_after, which is %v", config.StaleAfter)
	}
	l := &Link{config: config, client: client, referee: referee, grid: newGrid(config), target: -1}
	for _, features := range referee.Spec().Actions.Features {
		tile := [2]int{int(features[0]), int(features[1])}
		l.marks, l.targets = append(l.marks, tile), append(l.targets, l.grid.centre(tile))
	}
	if err := client.checkCapabilities(ctx); err != nil {
		return nil, err
	}
	if err := l.read(ctx); err != nil {
		return nil, err
	}
	if !slices.Contains(l.fix.floor, true) {
		return nil, setting.Errorf("origin", "puts no tile on the floor of the robot's map; the robot itself is at [%v, %v]", l.fix.point[0], l.fix.point[1])
	}
	return l, nil
}

// Spec implements [robot.Link].
func (l *Link) Spec() *env.Spec { return l.referee.Spec() }

// Traits implements [robot.Link]. A call may wait for the robot to settle before and after it drives.
func (l *Link) Traits() robot.Traits {
	s := &l.config
	return robot.Traits{Resets: true, MaxAge: s.StaleAfter, Timeout: max(s.Travel, s.Patience) + 4*s.StaleAfter + time.Second}
}

// Close implements [robot.Link]. No connection is kept open.
func (l *Link) Close() error { return nil }

// Observe implements [robot.Link]. After the first time a person may have carried the robot,
// which shows only in its next map.
func (l *Link) Observe(ctx context.Context, out *robot.Reading) error {
	err := l.settle(ctx, unwatched)
	if began := time.Now(); err == nil && l.observed {
		err = l.until(ctx, func() (bool, error) {
			if !l.fix.renewed && time.Since(began) > l.config.Travel {
				return false, fmt.Errorf("the robot's position is stale: it has sent no map for %v", l.config.Travel)
			}
			return l.fix.renewed && !l.fix.moving, nil
		})
	}
	if l.observed = true; err == nil {
		l.referee.Restart()
		l.report(out)
	}
	return err
}

func (l *Link) report(out *robot.Reading) {
	out.Clear()
	l.referee.Report(l.fix.tile, &out.State)
	l.complete(out)
}

// show hands the guard a reading from the middle of a step or a reset.
func (l *Link) show(out *robot.Reading, watch robot.Watch) error {
	if l.report(out); watch == nil {
		return nil
	}
	return watch(out)
}

// complete adds what the referee cannot know.
func (l *Link) complete(out *robot.Reading) {
	for i, floor := range l.fix.floor {
		out.Mask[i] = out.Mask[i] && floor
	}
	out.Age, l.reported = l.fix.age, l.fix.tile
}

// Reset implements [robot.Link] by driving to the start tile.
func (l *Link) Reset(ctx context.Context, start env.Start, out *robot.Reading, watch robot.Watch) error {
	stops := l.stops.Load()
	if err := l.settle(ctx, unwatched); err != nil {
		return err
	}
	mark, err := l.startMark(start)
	if err != nil {
		return err
	}
	tile, see := l.marks[mark], func() error { return l.show(out, watch) }
	if err = see(); err == nil && l.fix.tile != tile {
		err = l.drive(ctx, stops, mark, l.config.Travel, l.arrived, see)
	}
	if err != nil {
		return err
	}
	if l.fix.tile != tile {
		return fmt.Errorf("the robot was sent to its start on tile %d,%d, but got only to %d,%d", tile[0], tile[1], l.fix.tile[0], l.fix.tile[1])
	}
	l.report(out)
	return nil
}

// startMark gives the start's own tile or, if that was left to chance and is off the floor, the nearest that is on it.
func (l *Link) startMark(start env.Start) (int, error) {
	wanted, err := l.referee.Arrange(start)
	if err != nil {
		return 0, err
	}
	_, setX := start.Values["robot_x"]
	_, setY := start.Values["robot_y"]
	best, nearest := -1, math.Inf(1)
	for i, tile := range l.marks {
		allowed := l.fix.floor[i] && l.referee.Free(tile) && (!setX || tile[0] == wanted[0]) && (!setY || tile[1] == wanted[1])
		if distance := math.Hypot(float64(tile[0]-wanted[0]), float64(tile[1]-wanted[1])); allowed && distance < nearest {
			best, nearest = i, distance
		}
	}
	if best < 0 {
		return 0, fmt.Errorf("%w: tile %d,%d is not on the floor of the robot's map", env.ErrBadStart, wanted[0], wanted[1])
	}
	return best, nil
}

// Step implements [robot.Link]. The robot drives towards the mark until it is seen on another tile.
func (l *Link) Step(ctx context.Context, action env.Action, out *robot.Reading, watch robot.Watch) error {
	stops, from := l.stops.Load(), l.reported
	if !l.Spec().Actions.Has(action) {
		return fmt.Errorf("there is no mark number %d", action.Index)
	}
	if err := l.settle(ctx, unwatched); err != nil {
		return err
	}
	if l.grid.offset(l.fix.point, from) > 1 {
		return fmt.Errorf("the robot moved from tile %d,%d to %d,%d between steps", from[0], from[1], l.fix.tile[0], l.fix.tile[1])
	}
	if err := l.referee.Mark(from, l.marks[action.Index]); err != nil {
		return err
	}
	// The first tile that ends the episode counts, wherever the robot then rolls to.
	to, ended := from, false
	see := func() error {
		tile := l.fix.tile
		if err := l.show(out, watch); err != nil {
			return err
		}
		if !slices.Contains(l.marks, tile) {
			return fmt.Errorf("the robot has left the room: it is at %v,%v cm, which would be tile %d,%d", l.fix.point[0], l.fix.point[1], tile[0], tile[1])
		}
		if !ended && tile != to {
			if ended = !l.referee.Free(tile) || tile == l.marks[action.Index]; !l.referee.Free(tile) {
				from = to
			}
			to = tile
		}
		return nil
	}
	if err := l.drive(ctx, stops, action.Index, l.config.Patience, func() bool { return ended || to != from }, see); err != nil {
		return err
	}
	if l.stops.Load() != stops {
		return errStopped
	}
	out.Clear()
	l.referee.Judge(from, to, &out.State)
	l.complete(out)
	return nil
}
