package grid

import (
	"fmt"
	"math"
	"strings"

	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

// scene is an observation read back. It may come from a file that someone has edited.
type scene struct {
	configured bool
	// settings names the parameters settled so far, and skies each region's weather.
	settings, skies []string
	summary         string
	headroom        float64
	samples         []sample
}

// sample is one virtual power plant. Share is its size beside the largest.
type sample struct {
	name               string
	size, share, trust float64
}

func (c *Config) scene(observation []float64) scene {
	r := newRules(*c, nil)
	fields := r.observation()
	value := func(name string) float64 {
		if i := env.FieldIndex(fields, name); i < len(observation) {
			return observation[i]
		}
		return 0
	}
	within := func(v, highest float64) float64 { return min(max(v, 0), highest) }
	left := int(within(value("choices_left"), float64(len(r.asks))))
	s := scene{configured: left == 0, headroom: within(value("headroom"), 1)}
	for _, p := range r.observed {
		if left > 0 && p == r.asks[len(r.asks)-left] {
			s.settings = append(s.settings, fmt.Sprint(p, " ?"))
			return s
		}
		s.settings = append(s.settings, fmt.Sprint(p, " ", value(p.String())))
	}
	for region := range int(within(value("groups"), float64(r.Weather.Regions))) {
		state := within(value(fmt.Sprint("weather_", region)), float64(len(r.Weather.States)-1))
		s.skies = append(s.skies, r.Weather.States[int(state)].Name)
	}
	s.summary = fmt.Sprintf("virtual power plants %v, dissimilarity %.4f, late schedules %v", value("count"), value("dissimilarity"), value("late"))
	for _, name := range sampleNames {
		size := value(name + "_size")
		s.samples = append(s.samples, sample{name, size, within(size/max(1, value("largest_size")), 1), within(value(name+"_trust"), 1)})
	}
	return s
}

// settingLines puts the grid's parameters on one line and the mechanism's on another.
func (s scene) settingLines() [2]string {
	own := min(len(s.settings), int(acquaintances))
	return [2]string{strings.Join(s.settings[:own], ", "), strings.Join(s.settings[own:], ", ")}
}

// Legend explains the symbols of [Config.Draw].
func (c *Config) Legend() string {
	return "five virtual power plants by rank in size: # their plants, o their mean trust from 0 to 1"
}

// Draw pictures a state of the game as lines of text.
func (c *Config) Draw(state *env.State, _ *env.Action) string {
	const width = 20
	s := c.scene(state.Observation)
	var picture strings.Builder
	for _, line := range s.settingLines() {
		if line != "" {
			fmt.Fprintln(&picture, " "+line)
		}
	}
	if !s.configured {
		return picture.String()
	}
	fmt.Fprintf(&picture, " weather: %s\n %s\n", strings.Join(s.skies, ", "), s.summary)
	for _, part := range s.samples {
		bar, at := int(math.Ceil(width*part.share)), int(math.Round(width*part.trust))
		fmt.Fprintf(&picture, " %-8s %4v %-*s |%so%s| %.3f\n",
			part.name, part.size, width, strings.Repeat("#", bar), strings.Repeat("-", at), strings.Repeat("-", width-at), part.trust)
	}
	if len(state.Measurements) > 1 && state.Measurements[1] > 0 {
		picture.WriteString(" reorganised\n")
	}
	return picture.String()
}

// Illustrate pictures the configuration, the weather, five virtual power plants as discs at
// the height of their trust, and how near the next reorganisation is.
func (c *Config) Illustrate(canvas *drawing.Canvas, episode []drawing.Moment) {
	const width, floor, height, text = 100, 14, 36, 2.5
	now := episode[len(episode)-1]
	s, plain := c.scene(now.Observation), drawing.Style{Tone: drawing.Solid}
	canvas.Width, canvas.Height = width, 76
	for i, line := range s.settingLines() {
		canvas.Label(plain, width/2, 73-4*float64(i), text-0.3, line)
	}
	if !s.configured {
		return
	}
	canvas.Label(drawing.Style{Tone: drawing.Tester}, width/2, 64, text, "weather: "+strings.Join(s.skies, ", "))
	canvas.Label(plain, width/2, 60, text, s.summary)
	for _, trust := range []float64{0, 0.5, 1} {
		canvas.Line(drawing.Style{Tone: drawing.Backdrop}, 14, floor+height*trust, width-2, floor+height*trust)
		canvas.Label(plain, 7, floor+height*trust, text, fmt.Sprint("trust ", trust))
	}
	style := drawing.Style{Name: "virtual power plant", Tone: drawing.System}
	if now.Failed {
		style = drawing.Style{Name: "failure", Tone: drawing.Failure}
	} else if len(now.Measurements) > 1 && now.Measurements[1] > 0 {
		style = drawing.Style{Name: "just reorganised", Tone: drawing.Good}
	}
	for i, part := range s.samples {
		x := 23 + 16.5*float64(i)
		canvas.Disc(style, x, floor+height*part.trust, 0.5+4.5*math.Sqrt(part.share))
		canvas.Label(plain, x, 6.5, text, fmt.Sprint(part.name, " ", part.size))
	}
	canvas.Box(drawing.Style{Tone: drawing.Backdrop}, 14, 1, width-16, 2)
	canvas.Box(drawing.Style{Name: "nearness to a reorganisation", Tone: drawing.Hazard}, 14, 1, (width-16)*(1-s.headroom), 2)
}
