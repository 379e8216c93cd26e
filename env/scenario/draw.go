package scenario

import (
	"fmt"
	"strings"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

// reading is an observed value in the model's own terms.
type reading struct{ name, value string }

// readings splits an observation into the model's own fields and the places' tokens.
func (c *Config) readings(observation []float64) (fields, places []reading) {
	m := c.loaded()
	if m == nil || len(observation) < len(m.observed) {
		return nil, nil
	}
	for i, t := range m.observed {
		name, value := m.spec.Observation[i].Name, observation[i]
		place, isPlace := strings.CutPrefix(name, "tokens.")
		switch {
		case isPlace:
			places = append(places, reading{place, fmt.Sprint(value)})
		case strings.HasPrefix(name, "budget."):
		case t.kind == word && 0 <= value && value < float64(t.variable.size()):
			fields = append(fields, reading{name, m.show(t.variable, t.variable.at(int(value)))})
		case t.kind == boolean:
			fields = append(fields, reading{name, fmt.Sprint(value != 0)})
		default:
			fields = append(fields, reading{name, fmt.Sprint(value)})
		}
	}
	return fields, places
}

// Draw shows what the tester observes, and the places that hold tokens.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	fields, places := c.readings(state.Observation)
	var text strings.Builder
	for _, field := range fields {
		text.WriteString(field.name + "=" + field.value + "  ")
	}
	text.WriteString("|")
	for _, place := range places {
		if place.value != "0" {
			text.WriteString(" " + place.name + ":" + place.value)
		}
	}
	return text.String() + "\n"
}

// Legend explains [Config.Draw].
func (c *Config) Legend() string { return "name=value  observed    | place:N  tokens" }

// Illustrate lists what the tester observes beside the net's places, and marks what the latest step changed.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	fields, places := c.readings(episode[len(episode)-1].Observation)
	before, _ := c.readings(episode[max(len(episode)-2, 0)].Observation)
	canvas.Width, canvas.Height = 24, float64(max(len(fields), len(places), 10)+1)
	for i, field := range fields {
		style := drawing.Style{Name: "observed", Tone: drawing.Solid}
		if i >= len(before) || before[i] != field {
			style = drawing.Style{Name: "just changed", Tone: drawing.Tester}
		}
		canvas.Label(style, 6, canvas.Height-1-float64(i), 0.6, field.name+" = "+field.value)
	}
	for i, place := range places {
		y := canvas.Height - 1 - float64(i)
		if canvas.Ring(drawing.Style{Name: "place", Tone: drawing.Solid}, 14, y, 0.4); place.value != "0" {
			canvas.Disc(drawing.Style{Name: "tokens", Tone: drawing.System}, 14, y, 0.25)
		}
		canvas.Label(drawing.Style{Tone: drawing.Solid}, 19, y, 0.6, place.name+": "+place.value)
	}
}
