package report

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/drawing"
	"github.com/gauntlet/gauntlet/env"
)

const (
	// A long case keeps its last steps, and others spread evenly before them.
	lastFrames, earlyFrames = 100, 100
	maxSignals              = 16
)

// recording is a case as frames. Each list has an entry for each frame.
type recording struct {
	Steps []int `json:"steps"`
	// Actions are among the player's names, and Pictures list its shapes.
	Actions  []int    `json:"actions,omitempty"`
	Pictures [][]int  `json:"pictures,omitempty"`
	Size     numbers  `json:"size,omitempty"`
	Signals  []signal `json:"signals,omitempty"`
	// Hidden counts the fields that have no signal.
	Hidden int `json:"hidden,omitempty"`
}

type signal struct {
	Name int `json:"name"`
	// Role is "margin", "action", "choice" for a finite action, or empty.
	Role string `json:"role,omitempty"`
	// Values has just one if it never changes.
	Values numbers `json:"values"`
}

type recorder struct {
	*player
	spec        *env.Spec
	illustrator drawing.Illustrator
	canvas      drawing.Canvas
	fields      []source
}

// record returns nil for a case without a trace that fits the system.
func (r *recorder) record(c *cases.Case) *recording {
	episode := r.moments(c)
	if episode == nil {
		return nil
	}
	out := &recording{Steps: frameSteps(len(episode))}
	for _, step := range out.Steps {
		if action := episode[step].Action; r.spec.Actions.Finite() {
			text := ""
			if action != nil {
				text = r.spec.Actions.Describe(*action)
			}
			out.Actions = append(out.Actions, r.Names.number(text))
		}
		if r.illustrator != nil {
			r.illustrate(out, episode[:step+1])
		}
	}
	r.addSignals(out, episode)
	return out
}

func (r *recorder) moments(c *cases.Case) []drawing.Moment {
	if c == nil || r.spec == nil || len(c.Trace) != len(c.Actions)+1 {
		return nil
	}
	actions, err := c.ActionsFor(r.spec)
	episode := make([]drawing.Moment, len(c.Trace))
	for i, m := range c.Trace {
		if err != nil || len(m.Observation) != len(r.spec.Observation) || len(m.Measurements) != len(r.spec.Measurements) {
			return nil
		}
		if episode[i] = (drawing.Moment{Observation: m.Observation, Measurements: m.Measurements, Failed: i == len(actions)}); i > 0 {
			episode[i].Action = &actions[i-1]
		}
	}
	return episode
}

func frameSteps(moments int) (steps []int) {
	early := max(moments-lastFrames, 0)
	for i := range min(early, earlyFrames) {
		steps = append(steps, i*early/min(early, earlyFrames))
	}
	for step := early; step < moments; step++ {
		steps = append(steps, step)
	}
	return steps
}

func (r *recorder) illustrate(out *recording, episode []drawing.Moment) {
	r.canvas = drawing.Canvas{Shapes: r.canvas.Shapes[:0]}
	r.illustrator.Illustrate(&r.canvas, episode)
	picture := make([]int, len(r.canvas.Shapes))
	for i, shape := range r.canvas.Shapes {
		picture[i] = r.Shapes.number(shape)
	}
	out.Pictures, out.Size = append(out.Pictures, picture), numbers{r.canvas.Width, r.canvas.Height}
}

// source is a field, and how to read it off a moment.
type source struct {
	name, role string
	read       func(drawing.Moment) float64
}

// sources lists the margin, the action and the other fields.
func (r *recorder) sources() (all []source) {
	for i, f := range r.spec.Measurements {
		if f.Name == r.spec.Margin {
			all = append(all, source{f.Name, "margin", func(m drawing.Moment) float64 { return m.Measurements[i] }})
		}
	}
	addAction := func(name, role string, read func(*env.Action) float64) {
		all = append(all, source{name, role, func(m drawing.Moment) float64 {
			if m.Action == nil {
				return math.NaN()
			}
			return read(m.Action)
		}})
	}
	for i, f := range r.spec.Actions.Box {
		addAction(f.Name, "action", func(a *env.Action) float64 { return a.Vector[i] })
	}
	if r.spec.Actions.Finite() && r.illustrator == nil {
		addAction("action", "choice", func(a *env.Action) float64 { return float64(a.Index) })
	}
	for i, f := range r.spec.Observation {
		all = append(all, source{f.Name, "", func(m drawing.Moment) float64 { return m.Observation[i] }})
	}
	for i, f := range r.spec.Measurements {
		if f.Name != r.spec.Margin {
			all = append(all, source{f.Name, "", func(m drawing.Moment) float64 { return m.Measurements[i] }})
		}
	}
	return all
}

func (r *recorder) addSignals(out *recording, episode []drawing.Moment) {
	if r.fields == nil {
		r.fields = r.sources()
	}
	var moving, still []source
	for _, s := range r.fields {
		if first := s.read(episode[0]); s.role != "" || slices.ContainsFunc(episode, func(m drawing.Moment) bool { return s.read(m) != first }) {
			moving = append(moving, s)
		} else {
			still = append(still, s)
		}
	}
	for i, s := range slices.Concat(moving, still) {
		if i >= maxSignals {
			out.Hidden++
			continue
		}
		steps := out.Steps
		if i >= len(moving) {
			steps = steps[:1]
		}
		values := make(numbers, len(steps))
		for frame, step := range steps {
			values[frame] = s.read(episode[step])
		}
		out.Signals = append(out.Signals, signal{Name: r.Names.number(s.name), Role: s.role, Values: values})
	}
}
