package cars

import (
	"fmt"
	"strings"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

// read returns each car's distance behind the leader, as a share of the road that is drawn, and
// the followers' gaps and modes. The road grows with the convoy.
func read(observation []float64) (places, gaps [count]float64, modes [count]mode) {
	road := 80.0
	for car := 1; car < count; car++ {
		fields := observation[leaderFields+(car-1)*followerFields:]
		gaps[car], modes[car] = fields[0], mode(min(max(fields[2], 0), float64(braking)))
		places[car] = max(places[car-1]+gaps[car], 0)
		road = max(road, places[car])
	}
	for car := range places {
		places[car] /= road
	}
	return places, gaps, modes
}

func headline(observation []float64) string {
	return fmt.Sprintf("%.4g s: the leader is at %.1f, with speed %.1f", observation[0], observation[1], max(-observation[2], 0))
}

// Legend explains the symbols of [Config.Draw].
func (c *Config) Legend() string { return "1 the leader, which drives to the left   2-5 its followers" }

// Draw pictures a state of the game as lines of text.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	const width = 60
	places, gaps, modes := read(state.Observation)
	road, followers := []byte(strings.Repeat(".", width+1)), ""
	for car, place := range places {
		road[int(place*width)] = '1' + byte(car)
		if car > 0 {
			followers += fmt.Sprintf(" %d: gap %.1f, %s ", car+1, gaps[car], modeNames[modes[car]])
		}
	}
	return fmt.Sprintf(" %s\n %s\n%s\n", headline(state.Observation), road, strings.TrimRight(followers, " "))
}

// Illustrate pictures the cars on a road, as seen from the leader.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	const road, verge, length = 18.0, 1.0, 0.8
	tones := [...]drawing.Tone{keeping: drawing.Good, chasing: drawing.System, braking: drawing.Hazard}
	now, text := episode[len(episode)-1], drawing.Style{Tone: drawing.Solid}
	places, gaps, modes := read(now.Observation)
	canvas.Width, canvas.Height = road+2*verge, 5
	canvas.Box(drawing.Style{Tone: drawing.Backdrop}, 0, 1.5, canvas.Width, 1.4)
	canvas.Label(text, canvas.Width/2, 4.3, 0.6, headline(now.Observation))
	for car, place := range places {
		x, style := verge+road*place, drawing.Style{Name: "leader", Tone: drawing.Tester}
		if car > 0 {
			style = drawing.Style{Name: modeNames[modes[car]], Tone: tones[modes[car]]}
			canvas.Label(text, verge+road*(place+places[car-1])/2, 0.9, 0.45, fmt.Sprintf("%.1f", gaps[car]))
		}
		canvas.Box(style, x-length/2, 1.95, length, 0.5)
		canvas.Label(text, x, 3.3, 0.45, fmt.Sprint(car+1))
	}
	if now.Failed {
		canvas.Line(drawing.Style{Name: "failure", Tone: drawing.Failure}, 0, 1.5, canvas.Width, 1.5)
	}
}
