package vacuum

import (
	"cmp"
	"errors"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Controller drives the robot: it maps an observation of the driving task to one of
// its actions, the same one every time.
type Controller struct {
	// Version tells this controller from others.
	Version string
	Move    func(observation []float64) int
}

// NoMove is what a controller gives when it has no answer, which ends the run.
const NoMove = -1

var errNoMove = env.Breach{Cause: errors.New("the controller gave NaN, or a move that is not one of the four")}

// DrivingSpec describes the driving task. Coordinates are shares of the room's size,
// so that a controller can be put in any room.
func DrivingSpec() *env.Spec {
	spec := &env.Spec{
		Name: "vacuum-driving", Version: "1", Rewarded: true,
		Actions:  env.Actions{Names: moveNames},
		Failures: []env.FailureKind{fall},
	}
	for _, name := range env.FieldNames(Room{}.practiceFields()) {
		spec.Observation = append(spec.Observation, env.Field{Name: name, Max: 1})
	}
	return spec
}

// NewDriving returns the controller's own task: +1 for reaching the mark, −1 for falling.
func NewDriving(room Room, lanes int) (env.Game, error) {
	return room.driving(DrivingSpec(), lanes)
}

// NewPractice returns one lane of that task which can also begin where [Room.StartBefore] says.
func NewPractice(room Room) (env.Game, error) {
	spec := DrivingSpec()
	spec.Start = startFields(room.practiceFields())
	return room.driving(spec, 1)
}

// StartBefore returns the start from which the controller made a fall, given the
// observation and the mark before it. A crash teaches nothing, as the obstacle is unseen.
func (r Room) StartBefore(failure string, observation []float64, mark env.Action) (start env.Start, ok bool) {
	tile := r.tile(mark.Index)
	start.Values = map[string]float64{"mark_x": float64(tile.X), "mark_y": float64(tile.Y)}
	for i, field := range r.sceneFields() {
		start.Values[field.Name] = observation[i]
	}
	return start, failure == fall.Name
}

func (r Room) practiceFields() []env.Field {
	return append(r.sceneFields(), env.Field{Name: "mark_x", Max: float64(r.Width - 1)}, env.Field{Name: "mark_y", Max: float64(r.Height - 1)})
}

func (r Room) driving(spec *env.Spec, lanes int) (env.Game, error) {
	if err := cmp.Or(setting.Check(r), r.validate()); err != nil {
		return nil, err
	}
	newDrive := func() env.Lane { return &drive{room: r, random: env.NewRandom(0, "")} }
	return env.WithHorizon(env.Copies(spec, lanes, newDrive), r.drivingHorizon()), nil
}

// drivingHorizon leaves time for any detour.
func (r Room) drivingHorizon() int { return 2 * (r.Width + r.Height) }

// view writes what the controller sees.
func (r Room) view(s *scene, out []float64) {
	sizes := [2]float64{float64(r.Width - 1), float64(r.Height - 1)}
	for i, value := range s.values() {
		out[i] = float64(*value) / sizes[i%2]
	}
}

type drive struct {
	room   Room
	random *env.Random
	scene
}

func (d *drive) Reset(start env.Start, out *env.State) error {
	d.random.Reseed(start.Seed, "world")
	d.Stairs = d.room.drawStairwell(d.random.Rand, nowhere)
	d.Robot = d.room.drawFreeTile(d.random.Rand, d.Stairs, nowhere)
	d.Mark = d.room.drawFreeTile(d.random.Rand, d.Stairs, d.Robot)
	if err := d.set(d.room, Room.practiceFields, start.Values); err != nil {
		return err
	}
	d.room.view(&d.scene, out.Observation)
	return nil
}

func (d *drive) Step(action env.Action, out *env.State) error {
	d.Robot = d.room.moved(d.Robot, action.Index)
	d.room.view(&d.scene, out.Observation)
	switch {
	case d.Stairs.holds(d.Robot):
		out.Reward, out.End = -1, env.Terminated
		out.Fail(fallKind, "")
	case d.Robot == d.Mark:
		out.Reward, out.End = 1, env.Terminated
	}
	return nil
}
