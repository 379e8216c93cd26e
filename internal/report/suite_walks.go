package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/suite/mutation"
)

type labelRow struct {
	Name  string
	Steps int
}

func viewWalks(p *suitePage, w *mutation.Walked) any {
	p.say("These are random walks of at most %s, from seed %d.", count(w.Length, "step"), w.Seed)
	if w.Labels > 0 {
		p.Figures = append(p.Figures, figure{whole(len(w.Covered)), "labels covered", "of " + whole(w.Labels)})
	}
	var rows []labelRow
	for _, label := range slices.Sorted(maps.Keys(w.Covered)) {
		rows = append(rows, labelRow{label, w.Covered[label]})
	}
	slices.SortStableFunc(rows, func(a, b labelRow) int { return cmp.Compare(a.Steps, b.Steps) })
	if len(rows) > mostListedNames {
		p.leaveOut("The table has the %d rarest of %d labels.", mostListedNames, len(rows))
	}
	return rows[:min(len(rows), mostListedNames)]
}
