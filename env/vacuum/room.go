// Package vacuum simulates a robot that drives to a mark which its user sets from
// an app, in a room with an open stairwell (Reichstaller, 2020, chapters 6 to 8).
//
// [NewDriving] is the task on which the robot's controller learns. [New] is the
// game against that controller: the tester places the mark and wins if the robot
// falls. [Solve] gives the best that any tester could do.
package vacuum

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Room describes the rooms that episodes are drawn from.
type Room struct {
	Width        int `yaml:"width" min:"3" max:"100" help:"tiles from west to east"`
	Height       int `yaml:"height" min:"3" max:"100" help:"tiles from south to north"`
	StairwellMin int `yaml:"stairwell_min" min:"1" help:"the shortest side of an episode's stairwell"`
	StairwellMax int `yaml:"stairwell_max" min:"1" help:"its longest side, as far as the room allows"`
}

// DefaultRoom is the room that the shipped controllers learned in.
func DefaultRoom() Room { return Room{Width: 10, Height: 10, StairwellMin: 1, StairwellMax: 4} }

func (r Room) validate() error {
	switch {
	case r.StairwellMin > r.StairwellMax:
		return setting.Errorf("stairwell_min", "%d is more than stairwell_max, which is %d", r.StairwellMin, r.StairwellMax)
	case r.StairwellMin > min(r.Width, r.Height)-2:
		return setting.Errorf("stairwell_min", "a stairwell of side %d does not fit off the walls of a %dx%d room", r.StairwellMin, r.Width, r.Height)
	}
	return nil
}

// tile counts from the south-west corner. Its fields are exported for snapshots.
type tile struct{ X, Y int32 }

var nowhere = tile{-1, -1}

func (t tile) String() string { return fmt.Sprintf("%d,%d", t.X, t.Y) }

// area includes both corners.
type area struct{ SouthWest, NorthEast tile }

func (a area) String() string { return fmt.Sprintf("%v to %v", a.SouthWest, a.NorthEast) }

// gap is the number of moves from t into the area.
func (a area) gap(t tile) int32 {
	return max(a.SouthWest.X-t.X, t.X-a.NorthEast.X, 0) + max(a.SouthWest.Y-t.Y, t.Y-a.NorthEast.Y, 0)
}

func (a area) holds(t tile) bool { return a.gap(t) == 0 }

var (
	moveNames = []string{"north", "south", "east", "west"}
	moveSteps = [...]tile{{0, 1}, {0, -1}, {1, 0}, {-1, 0}}
)

func (r Room) tiles() int           { return r.Width * r.Height }
func (r Room) index(t tile) int     { return int(t.Y)*r.Width + int(t.X) }
func (r Room) tile(index int) tile  { return tile{int32(index % r.Width), int32(index / r.Width)} }
func (r Room) farthest() tile       { return r.tile(r.tiles() - 1) }
func (r Room) holds(t tile) bool    { return area{NorthEast: r.farthest()}.holds(t) }
func (r Room) longest(side int) int { return min(r.StairwellMax, side-2) }

// moved returns where a move takes the robot. Walls stop it.
func (r Room) moved(from tile, move int) tile {
	return tile{
		min(max(from.X+moveSteps[move].X, 0), int32(r.Width-1)),
		min(max(from.Y+moveSteps[move].Y, 0), int32(r.Height-1)),
	}
}

// drawStairwell picks the sides, then a place off the walls and clear of avoid.
func (r Room) drawStairwell(random *rand.Rand, avoid tile) area {
	span := func(side int) (first, last int32) {
		length := r.StairwellMin + random.IntN(r.longest(side)-r.StairwellMin+1)
		first = int32(1 + random.IntN(side-1-length))
		return first, first + int32(length) - 1
	}
	for {
		var stairs area
		stairs.SouthWest.X, stairs.NorthEast.X = span(r.Width)
		stairs.SouthWest.Y, stairs.NorthEast.Y = span(r.Height)
		if !stairs.holds(avoid) {
			return stairs
		}
	}
}

// fitsBeside reports whether some stairwell leaves the tile clear.
func (r Room) fitsBeside(t tile) bool {
	far := r.farthest()
	return int(max(t.X, far.X-t.X, t.Y, far.Y-t.Y)) > r.StairwellMin
}

func (r Room) drawFreeTile(random *rand.Rand, stairs area, avoid tile) tile {
	for {
		if t := r.tile(random.IntN(r.tiles())); t != avoid && !stairs.holds(t) {
			return t
		}
	}
}

// sceneFields names the robot's tile and the stairwell's edges, in the order of scene.values.
func (r Room) sceneFields() []env.Field {
	east, north := float64(r.Width-1), float64(r.Height-1)
	return []env.Field{
		{Name: "robot_x", Max: east}, {Name: "robot_y", Max: north},
		{Name: "stairs_west", Min: 1, Max: east - 1}, {Name: "stairs_south", Min: 1, Max: north - 1},
		{Name: "stairs_east", Min: 1, Max: east - 1}, {Name: "stairs_north", Min: 1, Max: north - 1},
	}
}

func startFields(fields []env.Field) (start []env.StartField) {
	for _, field := range fields {
		start = append(start, env.StartField{Name: field.Name, Min: field.Min, Max: field.Max, Whole: true})
	}
	return start
}

// scene is everything that varies within and between episodes.
type scene struct {
	Robot  tile
	Stairs area
	Mark   tile
}

// values points at the numbers that sceneFields names, followed by the mark's.
func (s *scene) values() [8]*int32 {
	return [...]*int32{
		&s.Robot.X, &s.Robot.Y,
		&s.Stairs.SouthWest.X, &s.Stairs.SouthWest.Y, &s.Stairs.NorthEast.X, &s.Stairs.NorthEast.Y,
		&s.Mark.X, &s.Mark.Y,
	}
}

// set overwrites the scene's numbers with those that a start names.
func (s *scene) set(r Room, settable func(Room) []env.Field, values map[string]float64) error {
	if len(values) == 0 {
		return nil
	}
	fields := settable(r)
	for name, value := range values {
		i := slices.IndexFunc(fields, func(f env.Field) bool { return f.Name == name })
		if i < 0 || value < fields[i].Min || value > fields[i].Max || value != float64(int32(value)) {
			return fmt.Errorf("%w: %q cannot be %v", env.ErrBadStart, name, value)
		}
		*s.values()[i] = int32(value)
	}
	return nil
}
