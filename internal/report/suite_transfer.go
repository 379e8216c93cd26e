package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/suite/transfer"
)

type transferView struct {
	Rows []transferRow
	// Behavioural says that the rows have a distance.
	Behavioural bool
}

type transferRow struct {
	transfer.Row
	Rank         int
	Gap, Verdict string
	Maps         []heatView
}

type heatView struct {
	transfer.HeatMap
	Tiles []heatTile
	Mark  heatTile
}

// heatTile counts Y from the top. Heat is in percent.
type heatTile struct {
	X, Y, Heat int
	Label      string
}

var transferMethods = map[transfer.Method]string{
	transfer.Exact:     "by the exact behavioural distance, which simulates the lab",
	transfer.Learned:   "by a learned behavioural distance, without simulating the lab",
	transfer.Euclidean: "as the nearest state and action by their numbers",
	transfer.Copy:      "by copying a case's start and actions",
}

func viewTransfer(p *suitePage, r *transfer.Result) any {
	p.Headline = count(len(r.Tests), "test") + " for the lab"
	p.say("Carried over from %s. Each test was chosen %s.", count(r.Cases, "case"), transferMethods[r.Method])
	p.keepSize()
	if r.Reproduced != nil && r.Cases > 0 {
		p.Figures = append(p.Figures, figure{percent(float64(*r.Reproduced) / float64(r.Cases)), "kept their failure", "of all cases, in the lab's simulation"})
		switch {
		case *r.Reproduced > 0:
		case r.Method == transfer.Exact && r.Complete:
			p.Warnings = append(p.Warnings, "No test fails in the lab's simulation, though every start and action was weighed. Another layout may allow the failure.")
		default:
			p.Warnings = append(p.Warnings, "No test fails in the lab's simulation.")
		}
	}
	if len(r.Stale) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("Left out %s that did not fail again on the original system, such as %s.", count(len(r.Stale), "case"), name(r.Stale[0])))
	}
	for _, field := range slices.Sorted(maps.Keys(r.Fixed)) {
		p.Facts = append(p.Facts, fact{name(field), "fixed at " + number(r.Fixed[field])})
	}
	if r.Candidates > 0 {
		note := "a sample"
		if r.Complete {
			note = "all that there are"
		}
		p.Figures = append(p.Figures, figure{whole(r.Candidates), "candidates", note})
	}
	view := transferView{}
	for i, test := range listed(p, r.Tests, "tests") {
		row := transferRow{Row: test, Rank: i + 1, Verdict: "not played"}
		if test.Distance != nil {
			row.Gap, view.Behavioural = fmt.Sprintf("%.2f", *test.Distance), true
		}
		if test.Reproduced != nil {
			if row.Verdict = name(test.Failure); !*test.Reproduced {
				row.Verdict = "no " + row.Verdict
			}
		}
		for _, heat := range test.HeatMaps {
			if heat.X.Cells > 0 && heat.Y.Cells > 0 {
				row.Maps = append(row.Maps, viewHeat(heat))
			}
		}
		view.Rows = append(view.Rows, row)
	}
	return view
}

func viewHeat(h transfer.HeatMap) heatView {
	at := func(axis transfer.Axis, cell int) string {
		if axis.Name == "" {
			return ""
		}
		return axis.Name + " " + number(axis.Min+(axis.Max-axis.Min)*float64(cell)/float64(max(axis.Cells-1, 1))) + ", "
	}
	view := heatView{HeatMap: h}
	for i, gap := range h.Cells {
		x, y := i%h.X.Cells, i/h.X.Cells
		tile := heatTile{x, h.Y.Cells - 1 - y, int(100 * (1 - gap)), fmt.Sprintf("%s%sdistance %.2f", at(h.X, x), at(h.Y, y), gap)}
		if gap >= 0 {
			view.Tiles = append(view.Tiles, tile)
		}
		if i == h.Chosen {
			view.Mark = tile
		}
	}
	return view
}
