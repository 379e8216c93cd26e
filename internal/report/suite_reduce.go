package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/suite/reduce"
)

type reduceView struct {
	*reduce.Result
	Charts []chart
	Graph  *graph
}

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

// WriteKept writes the page of a reduction whose tests are only names in a kill matrix.
func WriteKept(dir string) error {
	p := &suitePage{dir: dir}
	p.Subject, p.Verdict = "the tests of a kill matrix", "neutral"
	if err := section("reduce", viewReduce)(p); err != nil {
		return &DataError{err}
	}
	return write(dir, "suite*.html", p, map[string]any{"charts": append([]chart{}, p.Charts...)})
}

func viewReduce(p *suitePage, r *reduce.Result) any {
	view := reduceView{Result: r}
	p.Headline = fmt.Sprintf("%s of %s kept, in %s", whole(r.Cases.Kept), count(r.Cases.Of, "case"), count(r.Steps.Kept, "step"))
	p.say("They were chosen by the method %s, which saw %s.", name(string(r.Method)), name(r.Saw))
	p.Figures = nil
	show := func(share *reduce.Share, label string) {
		if share != nil && share.Of > 0 {
			p.Figures = append(p.Figures, figure{share.Percent(), label, whole(share.Kept) + " of " + whole(share.Of)})
		}
	}
	show(&r.Steps, "of the steps")
	if m := r.Mutants; m != nil {
		show(&m.Killed, "of the kills")
		curve, steps, killed := line{Name: "killed"}, 0, 0
		curve.add(0, 0)
		for _, kept := range r.Kept {
			steps, killed = steps+kept.Steps.Kept, killed+kept.NewKills
			curve.add(float64(steps), reduce.Share{Kept: killed, Of: m.Killed.Of}.Ratio())
		}
		view.Charts = append(view.Charts, p.addChart(chart{
			Title: "Mutants killed", Note: "As a share of those that all cases kill, when the kept ones run in the order below.", Percent: true, Stairs: true, Lines: []line{curve},
		}))
	}
	show(r.Labels, "of the labels")
	if show(&r.Failures, "of the distinct failures"); r.Failures.Kept < r.Failures.Of {
		p.Warnings = append(p.Warnings, fmt.Sprintf("No case is left for %s.", count(r.Failures.Of-r.Failures.Kept, "distinct failure")))
	}
	if c := r.Clustering; c != nil && !c.Converged {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The method had not settled after %s.", count(c.Rounds, "round")))
	}
	if len(r.Kept) > mostListedCases {
		p.leaveOut("The table has the first %d of %d kept cases.", mostListedCases, len(r.Kept))
		r.Kept = r.Kept[:mostListedCases]
	}
	if r.Machine != nil && len(r.Machine.Busiest) > 0 {
		view.Graph = layOut(r.Machine)
	}
	return view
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
