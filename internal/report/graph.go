package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/suite/reduce"
)

// graph is a state machine in columns, by the fewest steps from a start.
type graph struct {
	Width, Height int
	Nodes         []graphNode
	Edges         []graphEdge
}

type graphNode struct {
	X, Y, Radius   int
	Start          bool
	Title, Caption string
}

type graphEdge struct {
	Path, Title string
	Kept        bool
}

func layOut(m *reduce.Outline) *graph {
	const across, down, margin = 330, 34, 40
	edges := slices.DeleteFunc(m.Between, func(t reduce.Transition) bool { return min(t.From, t.To) < 0 || max(t.From, t.To) >= len(m.Busiest) })
	depths, heights := make([]int, len(m.Busiest)), make([]int, len(m.Busiest)+1)
	for i, state := range m.Busiest {
		// Each state is reached from an earlier one.
		for _, t := range edges {
			if t.To == i && t.From < i && !state.Start && (depths[i] == 0 || depths[t.From] < depths[i]) {
				depths[i] = depths[t.From] + 1
			}
		}
		heights[depths[i]]++
	}
	g := &graph{Width: margin + across*(slices.Max(depths)+1), Height: margin + down*slices.Max(heights)}
	placed := make([]int, len(heights))
	for i, state := range m.Busiest {
		depth := depths[i]
		placed[depth]++
		g.Nodes = append(g.Nodes, graphNode{
			X: margin + across*depth, Y: margin/2 + (g.Height-margin)*(2*placed[depth]-1)/(2*heights[depth]), Start: state.Start, Caption: clip(state.Title, 44),
			Radius: 5 + min(int(math.Log2(float64(max(state.Visits, 1)))), 9), Title: name(state.Title) + "; visited " + times(int64(state.Visits)),
		})
	}
	for _, t := range edges {
		a, b := g.Nodes[t.From], g.Nodes[t.To]
		// The bend sets the way there apart from the way back.
		path := fmt.Sprintf("M%d %dQ%d %d %d %d", a.X, a.Y, (a.X+b.X)/2+(b.Y-a.Y)/8, (a.Y+b.Y)/2-(b.X-a.X)/8, b.X, b.Y)
		if t.From == t.To {
			path = fmt.Sprintf("M%d %dc40 -24 40 24 0 0", a.X, a.Y)
		}
		g.Edges = append(g.Edges, graphEdge{path, strings.TrimSuffix(name(t.Action)+": "+name(t.Labels), ": "), t.Kept})
	}
	return g
}
