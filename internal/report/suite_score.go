package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/suite/mutation"
)

const mostListedNames = 300

func viewScore(p *suitePage, s *mutation.Summary) any {
	p.say("When it was scored, with %s, it killed %s of %s.", count(s.Cases, "case"), whole(s.Killed), count(s.Mutants, "mutant"))
	if s.Mutants > 0 {
		p.Figures = append(p.Figures, figure{percent(float64(s.Killed) / float64(s.Mutants)), "of mutants killed", "some may be unkillable"})
	}
	// Survivors and near-survivors are what a reader has to act on.
	slices.SortStableFunc(s.Singles, func(a, b mutation.Fate) int { return cmp.Compare(a.Cases, b.Cases) })
	if len(s.Singles) > mostListedNames {
		p.leaveOut("The table has the %d hardest of %d single mutants.", mostListedNames, len(s.Singles))
		s.Singles = s.Singles[:mostListedNames]
	}
	return s
}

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
