package transfer

import (
	"math"
	"slices"
)

// HeatMap shows the least behavioural distance to a case over one or two choices.
type HeatMap struct {
	Title string `json:"title"`
	X     Axis   `json:"x"`
	Y     Axis   `json:"y"`
	// Cells runs along X first, from the least values on. It has -1 where there is no candidate.
	Cells []float64 `json:"cells"`
	// Chosen is the test's cell.
	Chosen int `json:"chosen"`
}

// Axis has cells whose centres run evenly from Min to Max.
type Axis struct {
	Name  string  `json:"name"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Cells int     `json:"cells"`
}

func newAxis(name string, low, high float64, whole bool) Axis {
	const mostWhole, bins = 40, 16
	if whole && high-low < mostWhole || low == high {
		return Axis{name, low, high, int(high-low) + 1}
	}
	return Axis{name, low, high, bins}
}

func (a Axis) cell(value float64) int {
	if a.Cells == 1 {
		return 0
	}
	return int(math.Round((value - a.Min) / (a.Max - a.Min) * float64(a.Cells-1)))
}

// HeatMaps shows a test among its rivals: by where it starts, and by the action that it
// holds. Choices past the first two of either are folded in. Methods without a behavioural
// distance have no maps.
func (t *Test) HeatMaps() (maps []HeatMap) {
	s := t.search
	if t.profile == nil {
		return nil
	}
	var starts, actions []Axis
	for _, field := range s.settings {
		starts = append(starts, newAxis(field.Name, field.Min, field.Max, field.whole))
	}
	for i, field := range s.to.axes {
		whole := field.Name == "" && !slices.ContainsFunc(s.to.spec.Actions.Features, func(f []float64) bool { return f[i] != math.Trunc(f[i]) })
		if field.Name == "" {
			field.Name = []string{"first feature", "second feature"}[min(i, 1)]
		}
		actions = append(actions, newAxis(field.Name, field.Min, field.Max, whole))
	}
	if len(starts) > 0 {
		maps = append(maps, t.heatMap("By start, with its best action", starts, func(c candidate, axis int) (float64, bool) {
			return c.start.Values[starts[axis].Name], true
		}))
	}
	if len(actions) > 0 {
		maps = append(maps, t.heatMap("By action, in the chosen state", actions, func(c candidate, axis int) (float64, bool) {
			return s.to.spec.Actions.Coordinates(c.move.Action)[axis], c.situation == t.choice.situation
		}))
	}
	return maps
}

func (t *Test) heatMap(title string, axes []Axis, locate func(c candidate, axis int) (value float64, shown bool)) HeatMap {
	h := HeatMap{Title: title, X: axes[0], Y: Axis{Cells: 1}}
	if len(axes) > 1 {
		h.Y = axes[1]
	}
	cell := func(c candidate) (int, bool) {
		x, shown := locate(c, 0)
		y, _ := locate(c, min(1, len(axes)-1))
		return h.Y.cell(y)*h.X.Cells + h.X.cell(x), shown
	}
	h.Cells = slices.Repeat([]float64{-1}, h.X.Cells*h.Y.Cells)
	h.Chosen, _ = cell(t.choice)
	for _, g := range t.search.groups {
		d := math.Round(1000*t.search.measure.Between(t.intent.profile, g.profile)) / 1000
		for _, c := range g.members {
			if i, shown := cell(c); shown && (h.Cells[i] < 0 || d < h.Cells[i]) {
				h.Cells[i] = d
			}
		}
	}
	return h
}
