package vacuum

import (
	"math"

	"github.com/gauntlet/gauntlet/drawing"
)

// trail is how many of the robot's latest moves are shown.
const trail = 12

// Illustrate pictures the game against a controller.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	c.illustrate(canvas, episode, func(moment drawing.Moment) scene {
		s := sceneOf(moment.Observation, 1, 1)
		if moment.Action != nil {
			s.Mark = c.tile(moment.Action.Index)
		}
		return s
	}, c.obstacle())
}

// Illustrate pictures the driving task.
func (r *Room) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	r.illustrate(canvas, episode, func(moment drawing.Moment) scene {
		return sceneOf(moment.Observation, r.Width-1, r.Height-1)
	}, nowhere)
}

// sceneOf reads an observation whose coordinates were divided by the scales.
func sceneOf(observation []float64, scaleX, scaleY int) scene {
	s, scales := scene{Mark: nowhere}, [2]float64{float64(scaleX), float64(scaleY)}
	values := s.values()
	for i := range min(len(values), len(observation)) {
		*values[i] = int32(math.Round(observation[i] * scales[i%2]))
	}
	return s
}

func (t tile) centre() (x, y float64) { return float64(t.X) + 0.5, float64(t.Y) + 0.5 }

func (a area) fill(canvas *drawing.Canvas, style drawing.Style) {
	from, to := a.SouthWest, a.NorthEast
	canvas.Box(style, float64(from.X), float64(from.Y), float64(to.X-from.X+1), float64(to.Y-from.Y+1))
}

func (r *Room) illustrate(canvas *drawing.Canvas, episode []drawing.Moment, read func(drawing.Moment) scene, obstacle tile) {
	now := episode[len(episode)-1]
	s := read(now)
	canvas.Width, canvas.Height = float64(r.Width), float64(r.Height)
	canvas.Grid(1)
	s.Stairs.fill(canvas, drawing.Style{Name: "stairwell", Tone: drawing.Hazard})
	if obstacle != nowhere {
		area{obstacle, obstacle}.fill(canvas, drawing.Style{Name: "obstacle", Tone: drawing.Solid})
	}
	for i := max(1, len(episode)-trail); i < len(episode); i++ {
		fromX, fromY := read(episode[i-1]).Robot.centre()
		x, y := read(episode[i]).Robot.centre()
		canvas.Line(drawing.Style{Name: "its path", Tone: drawing.System}, fromX, fromY, x, y)
	}
	robot := drawing.Style{Name: "robot", Tone: drawing.System}
	if now.Failed {
		robot = drawing.Style{Name: "failure", Tone: drawing.Failure}
	}
	x, y := s.Robot.centre()
	canvas.Disc(robot, x, y, 0.36)
	if s.Mark != nowhere {
		x, y = s.Mark.centre()
		canvas.Ring(drawing.Style{Name: "mark", Tone: drawing.Tester}, x, y, 0.28)
	}
}
