package acas

import (
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

func encounterOf(observation []float64) (e encounter) {
	for i, value := range e.values() {
		*value = observation[i]
	}
	return e
}

// Legend explains the symbols of [Config.Draw].
func (c *Config) Legend() string {
	return "A own aircraft, flying up   I intruder   X near collision; each tile further out is twice as far"
}

// Draw pictures the intruder as the own aircraft sees it.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	const reach, side = 8, 2*8 + 1
	e := encounterOf(state.Observation)
	picture := slices.Repeat(append(slices.Repeat([]byte(" ."), side), '\n'), side)
	put := func(symbol byte, left, ahead float64) {
		picture[(reach-int(math.Round(ahead)))*(2*side+1)+2*(reach-int(math.Round(left)))+1] = symbol
	}
	tiles := min(max(1+math.Log2(e.Distance/nearMiss), 1), reach)
	put('I', tiles*math.Sin(e.Bearing), tiles*math.Cos(e.Bearing))
	if put('A', 0, 0); len(state.Failures) > 0 {
		put('X', 0, 0)
	}
	return fmt.Sprintf("%s%.0f ft apart\n", picture, e.Distance)
}

// Illustrate pictures both tracks from above. The own aircraft sets out to the east.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	var own, intruder []pose
	for i, moment := range episode {
		e, at := encounterOf(moment.Observation), pose{}
		if i > 0 {
			at = own[i-1].fly(e.OwnSpeed, moment.Observation[Inputs])
		}
		own, intruder = append(own, at), append(intruder, e.intruder(at))
	}
	// The frame is centred between the starts, and grows only if a track leaves it.
	middleX, middleY, half := intruder[0].X/2, intruder[0].Y/2, float64(nearMiss)
	for _, at := range slices.Concat(own, intruder) {
		half = max(half, 1.1*math.Hypot(at.X-middleX, at.Y-middleY))
	}
	const side = 20
	scale := side / (2 * half)
	place := func(at pose) (x, y float64) { return (at.X-middleX)*scale + side/2, (at.Y-middleY)*scale + side/2 }
	track := func(style drawing.Style, poses []pose) {
		x, y := place(poses[0])
		for _, at := range poses[1:] {
			fromX, fromY := x, y
			x, y = place(at)
			canvas.Line(style, fromX, fromY, x, y)
		}
		sin, cos := math.Sincos(poses[len(poses)-1].Heading)
		canvas.Arrow(style, x, y, x+cos, y+sin)
	}
	canvas.Width, canvas.Height = side, side
	track(drawing.Style{Name: "own aircraft", Tone: drawing.System}, own)
	track(drawing.Style{Name: "intruder", Tone: drawing.Tester}, intruder)
	now := episode[len(episode)-1]
	x, y := place(own[len(own)-1])
	if canvas.Ring(drawing.Style{Name: "500 ft", Tone: drawing.Hazard}, x, y, nearMiss*scale); now.Failed {
		canvas.Disc(drawing.Style{Name: "failure", Tone: drawing.Failure}, x, y, 0.3)
	}
	canvas.Label(drawing.Style{Tone: drawing.Solid}, side/2, 0.6, 0.7, fmt.Sprintf("%.0f ft apart", now.Observation[0]))
}
