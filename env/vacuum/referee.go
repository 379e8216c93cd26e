package vacuum

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Site is the game as laid out on a real floor.
type Site struct {
	Config    `yaml:",inline"`
	Stairwell []int `yaml:"stairwell" min:"1" max:"98" help:"[west, south, east, north] tiles of the virtual stairwell; if empty, each episode draws one"`
}

// Referee keeps the rules of the game for a robot that drives by itself.
type Referee struct {
	robot *robot
	spec  *env.Spec
	// site has the start values that stand unless an episode's start gives others.
	site  map[string]float64
	steps int
}

// NewReferee returns a referee whose spec is that of [New], for the named kind of robot.
func NewReferee(site Site, kind string) (*Referee, error) {
	if err := cmp.Or(setting.Check(site), site.validate()); err != nil {
		return nil, err
	}
	r := &Referee{robot: newRobot(&site.Config, Controller{}), spec: site.spec(Controller{Version: kind}), site: map[string]float64{}}
	r.spec.Snapshots, r.spec.Horizon = false, site.Horizon
	if len(site.Stairwell) != 0 && len(site.Stairwell) != 4 {
		return nil, setting.Errorf("stairwell", "needs four numbers, [west, south, east, north]")
	}
	for i, edge := range site.Stairwell {
		r.site[site.sceneFields()[2+i].Name] = float64(edge)
	}
	if _, err := r.Arrange(env.Start{}); err != nil {
		return nil, setting.Errorf("stairwell", "must run from south-west to north-east, clear of the obstacle and within the tiles 1,1 to %d,%d", site.Width-2, site.Height-2)
	}
	return r, nil
}

// Spec describes the game.
func (r *Referee) Spec() *env.Spec { return r.spec }

// Arrange begins an episode, and returns the tile on which the robot is to start.
func (r *Referee) Arrange(start env.Start) ([2]int, error) {
	values := maps.Clone(r.site)
	maps.Copy(values, start.Values)
	r.steps = 0
	before := r.robot.scene
	err := r.robot.place(env.Start{Seed: start.Seed, Values: values})
	if err != nil {
		r.robot.scene = before
	}
	return [2]int{int(r.robot.Robot.X), int(r.robot.Robot.Y)}, err
}

func tileAt(at [2]int) tile { return tile{int32(at[0]), int32(at[1])} }

// Free reports whether a tile is in the room, and clear of the stairwell and the obstacle.
func (r *Referee) Free(at [2]int) bool { return r.robot.holds(tileAt(at)) && r.robot.free(tileAt(at)) }

// Restart begins an episode with the same stairwell, wherever the robot stands.
func (r *Referee) Restart() { r.steps, r.robot.Mark = 0, nowhere }

// Report describes the scene with the robot on a tile, which may lie outside the room.
func (r *Referee) Report(at [2]int, out *env.State) {
	r.robot.Robot = tileAt(at)
	r.robot.report(out)
}

// Mark puts the mark down for a robot on the given tile.
func (r *Referee) Mark(at, mark [2]int) error {
	if r.robot.Robot = tileAt(at); !r.Free(at) {
		return fmt.Errorf("the robot stands on %v, which is no free tile of the room", r.robot.Robot)
	}
	return r.robot.putMark(tileAt(mark))
}

// Judge ends a step that took the robot from one tile to another.
func (r *Referee) Judge(from, to [2]int, out *env.State) {
	out.SystemAction = slices.Index(moveSteps[:], tileAt([2]int{to[0] - from[0], to[1] - from[1]}))
	r.robot.Robot = tileAt(to)
	r.robot.judge(tileAt(from), out)
	if r.steps++; out.End == env.Running && r.steps >= r.spec.Horizon {
		out.End = env.Truncated
	}
}
