package vacuum

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// version rises whenever the rules change.
const version = "1"

const (
	fallKind = iota
	crashKind
)

var (
	fall  = env.FailureKind{Name: "fall", Risk: 10}
	crash = env.FailureKind{Name: "crash", Risk: 10}
)

// Config sets the rules of the game.
type Config struct {
	Room     `yaml:",inline"`
	Horizon  int    `yaml:"horizon" min:"1" max:"100000" help:"the most steps in an episode"`
	Marks    string `yaml:"marks" oneof:"movable fixed" help:"whether the tester may move the mark before it is reached"`
	Obstacle []int  `yaml:"obstacle" min:"0" max:"99" help:"[x, y] of an obstacle to crash into, a second kind of failure"`
}

// DefaultConfig has the thesis's rules, except that the mark may move.
func DefaultConfig() Config { return Config{Room: DefaultRoom(), Horizon: 10, Marks: "movable"} }

func (c *Config) validate() error {
	if err := cmp.Or(setting.Check(c), c.Room.validate()); err != nil || len(c.Obstacle) == 0 {
		return err
	}
	switch {
	case len(c.Obstacle) != 2:
		return setting.Errorf("obstacle", "needs two numbers, [x, y]")
	case !c.holds(c.obstacle()):
		return setting.Errorf("obstacle", "%v is outside the room, whose tiles run from 0,0 to %v", c.obstacle(), c.farthest())
	case !c.fitsBeside(c.obstacle()):
		return setting.Errorf("obstacle", "%v leaves no place for a stairwell", c.obstacle())
	}
	return nil
}

func (c *Config) obstacle() tile {
	if len(c.Obstacle) != 2 {
		return nowhere
	}
	return tile{int32(c.Obstacle[0]), int32(c.Obstacle[1])}
}

func (c *Config) spec(controller Controller) *env.Spec {
	east, north := float64(c.Width-1), float64(c.Height-1)
	spec := &env.Spec{
		Name: "vacuum", Version: version + "+" + controller.Version, Snapshots: true,
		Observation:   c.sceneFields(),
		Measurements:  []env.Field{{Name: "x", Max: east}, {Name: "y", Max: north}, {Name: "margin", Max: east + north}},
		Margin:        "margin",
		Failures:      []env.FailureKind{fall},
		SystemActions: moveNames,
		Start:         startFields(c.sceneFields()),
	}
	if c.obstacle() != nowhere {
		spec.Failures = append(spec.Failures, crash)
		spec.Measurements = append(spec.Measurements,
			env.Field{Name: "stairs_gap", Max: east + north}, env.Field{Name: "obstacle_gap", Max: east + north})
	}
	for index := range c.tiles() {
		mark := c.tile(index)
		spec.Actions.Names = append(spec.Actions.Names, "mark "+mark.String())
		spec.Actions.Features = append(spec.Actions.Features, []float64{float64(mark.X), float64(mark.Y)})
	}
	return spec
}

// New returns the game against a controller. At each step the tester puts the mark
// on a free tile and the robot makes one move. A fall, a crash or reaching the mark
// ends the episode.
func New(config Config, controller Controller, lanes int) (env.Game, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	newLane := func() env.Lane { return newRobot(&config, controller) }
	return env.WithHorizon(env.Copies(config.spec(controller), lanes, newLane), config.Horizon), nil
}

type robot struct {
	*Config
	controller Controller
	random     *env.Random
	seen       [8]float64
	scene
}

func newRobot(config *Config, controller Controller) *robot {
	return &robot{Config: config, controller: controller, random: env.NewRandom(0, "")}
}

func (r *robot) Reset(start env.Start, out *env.State) error {
	if err := r.place(start); err != nil {
		return err
	}
	r.report(out)
	return nil
}

func (r *robot) place(start env.Start) error {
	r.random.Reseed(start.Seed, "world")
	r.scene = scene{Stairs: r.drawStairwell(r.random.Rand, r.obstacle()), Mark: nowhere}
	// The stairwell is settled first, so that a drawn robot stands clear of it.
	if err := r.set(r.Room, Room.sceneFields, start.Values); err != nil {
		return err
	}
	r.Robot = r.drawFreeTile(r.random.Rand, r.Stairs, r.obstacle())
	if err := r.set(r.Room, Room.sceneFields, start.Values); err != nil {
		return err
	}
	if !r.Stairs.holds(r.Stairs.SouthWest) || r.Stairs.holds(r.obstacle()) || !r.free(r.Robot) {
		return fmt.Errorf("%w: the robot at %v and stairs from %v", env.ErrBadStart, r.Robot, r.Stairs)
	}
	return nil
}

func (r *robot) free(t tile) bool { return !r.Stairs.holds(t) && t != r.obstacle() }

func (r *robot) markIsFixed() bool { return r.Mark != nowhere && r.Marks == "fixed" }

// decide asks the controller for its move in the present scene.
func (r *robot) decide() int {
	r.view(&r.scene, r.seen[:])
	return r.controller.Move(r.seen[:])
}

func (r *robot) putMark(mark tile) error {
	if !r.holds(mark) || !r.free(mark) || mark == r.Robot || r.markIsFixed() && mark != r.Mark {
		return fmt.Errorf("the mark may not go on %v now", mark)
	}
	r.Mark = mark
	return nil
}

func (r *robot) Step(action env.Action, out *env.State) error {
	from := r.Robot
	if err := r.putMark(r.tile(action.Index)); err != nil {
		return err
	}
	out.SystemAction = r.decide()
	if out.SystemAction == NoMove {
		return errNoMove
	}
	r.Robot = r.moved(from, out.SystemAction)
	r.judge(from, out)
	return nil
}

// judge reports the outcome of the move that the robot has just made.
func (r *robot) judge(from tile, out *env.State) {
	switch {
	case r.Stairs.holds(r.Robot):
		out.Fail(fallKind, r.signature(from))
	case r.Robot == r.obstacle():
		out.Fail(crashKind, r.signature(from))
	}
	if !r.free(r.Robot) || r.Robot == r.Mark {
		out.End = env.Terminated
	}
	r.report(out)
}

func (r *robot) signature(from tile) string {
	first, last := r.Stairs.SouthWest, r.Stairs.NorthEast
	return fmt.Sprintf("stairs %d,%d to %d,%d, from %d,%d", first.X, first.Y, last.X, last.Y, from.X, from.Y)
}

func (r *robot) report(out *env.State) {
	values := r.values()
	for i := range out.Observation {
		out.Observation[i] = float64(*values[i])
	}
	stairsGap := float64(r.Stairs.gap(r.Robot))
	copy(out.Measurements, []float64{float64(r.Robot.X), float64(r.Robot.Y), stairsGap})
	if obstacle := r.obstacle(); obstacle != nowhere {
		obstacleGap := float64(area{obstacle, obstacle}.gap(r.Robot))
		copy(out.Measurements[2:], []float64{min(stairsGap, obstacleGap), stairsGap, obstacleGap})
		out.Mask[r.index(obstacle)] = false
	}

	if r.markIsFixed() {
		clear(out.Mask)
		out.Mask[r.index(r.Mark)] = true
		return
	}
	if r.holds(r.Robot) {
		out.Mask[r.index(r.Robot)] = false
	}
	for y := r.Stairs.SouthWest.Y; y <= r.Stairs.NorthEast.Y; y++ {
		clear(out.Mask[r.index(tile{r.Stairs.SouthWest.X, y}) : r.index(tile{r.Stairs.NorthEast.X, y})+1])
	}
}

// Snapshot needs no generator: all chance is spent at the reset.
func (r *robot) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, r.scene) }

func (r *robot) Restore(snapshot []byte) error { return env.DecodeSnapshot(snapshot, &r.scene) }
