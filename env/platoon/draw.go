package platoon

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

// shown is a vehicle as an observation has it. Vehicles are numbered from 1.
type shown struct {
	number, leader int
	usage          usage
	heating        bool
	// charge is from 0 to 1.
	charge, distance float64
}

// groups returns the vehicles on the road, in rows that travel together with the leader first.
func groups(observation []float64) (rows [][]shown) {
	for i := range (len(observation) - roadFields) / vehicleFields {
		at := observation[roadFields+i*vehicleFields:]
		v := shown{i + 1, int(at[1]), usage(min(max(at[0], 0), float64(docked))), at[2] > 0, min(max(at[3]/100, 0), 1), at[4]}
		switch row := slices.IndexFunc(rows, func(row []shown) bool { return v.leader > 0 && row[0].leader == v.leader }); {
		case v.usage == gone:
		case row < 0:
			rows = append(rows, []shown{v})
		case v.leader == v.number:
			rows[row] = slices.Insert(rows[row], 0, v)
		default:
			rows[row] = append(rows[row], v)
		}
	}
	return rows
}

func (v shown) readings() string {
	return fmt.Sprintf("%.0f%% %.1f km", math.Floor(100*v.charge), v.distance)
}

func (v shown) title() string {
	title := fmt.Sprintf("v%d", v.number)
	if v.heating {
		title += "*"
	}
	if v.usage != alone && v.usage != member {
		title += " " + usageNames[v.usage]
	}
	return title
}

// Legend explains the symbols of [Config.Draw].
func (c *Config) Legend() string {
	return "a line travels together, and > marks a platoon's leader; each vehicle has its battery and the way left; * heating"
}

// Draw pictures a state of the game as lines of text.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	var lines []string
	for _, row := range groups(state.Observation) {
		line := "  "
		if row[0].leader > 0 {
			line = " >"
		}
		for _, v := range row {
			line += " [" + v.title() + " " + v.readings() + "]"
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		lines = append(lines, "   the road is empty")
	}
	return strings.Join(lines, "\n") + "\n"
}

// Illustrate pictures each platoon or lone vehicle in a lane of its own, heading left.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	const pitch, length, text = 2.4, 1.9, 0.22
	now := episode[len(episode)-1]
	slots := float64((len(now.Observation) - roadFields) / vehicleFields)
	canvas.Width, canvas.Height = pitch*slots+0.5, slots+0.2
	for lane, row := range groups(now.Observation) {
		y := slots - 1 - float64(lane)
		for place, v := range row {
			x, style := 0.5+pitch*float64(place), drawing.Style{Name: "battery, alone", Tone: drawing.Solid}
			switch {
			case now.Failed:
				style = drawing.Style{Name: "failure", Tone: drawing.Failure}
			case v.usage == asking || v.usage == wishing:
				style = drawing.Style{Name: "battery, with a request", Tone: drawing.Tester}
			case v.usage == docked:
				style = drawing.Style{Name: "battery, charging", Tone: drawing.Good}
			case v.leader > 0:
				style = drawing.Style{Name: "battery, in a platoon", Tone: drawing.System}
			}
			canvas.Box(drawing.Style{Tone: drawing.Backdrop}, x, y+0.4, length, 0.3)
			canvas.Box(style, x, y+0.4, length*v.charge, 0.3)
			canvas.Label(drawing.Style{Tone: drawing.Solid}, x+length/2, y+0.85, text, v.title())
			canvas.Label(drawing.Style{Tone: drawing.Solid}, x+length/2, y+0.24, text, v.readings())
			if place > 0 {
				canvas.Arrow(drawing.Style{Name: "follows", Tone: drawing.System}, x, y+0.55, x-pitch+length, y+0.55)
			}
		}
	}
}
