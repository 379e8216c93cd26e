package report

import (
	"cmp"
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
