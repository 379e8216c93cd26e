package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/dataset"
)

const maxGroups = 100

// group is all failures of one kind.
type group struct {
	// Name is the failure's, fit to be shown.
	Name, failure                 string
	Risk                          float64
	Failures, Distinct, FirstStep int64
	// Rank counts from 1, and is 0 for a group that the page leaves out.
	Rank  int
	Rules []*rule
	// NoRule says why there is none.
	NoRule string
	Cases  int64
	// Command replays the group's first case.
	Command string
}

// DistinctRisk counts each distinct failure once.
func (g *group) DistinctRisk() float64 { return g.Risk * float64(g.Distinct) }

// findings digests the dataset of that name.
type findings struct {
	groups map[string]*group
	// discoveries holds the step at which each distinct failure first occurred, in order.
	discoveries []int64
	// early holds the failures that rules are fitted to.
	early []finding
}

type finding struct {
	step  int64
	group *group
}

type identity struct{ failure, signature string }

// readFindings also tells each listed case its group, and how often its failure was seen.
func readFindings(dir string, listed []*listing) (*findings, error) {
	f, cases := &findings{groups: map[string]*group{}}, map[identity]*listing{}
	for _, l := range listed {
		cases[l.identity] = l
	}
	err := dataset.Scan(dir, "findings", func(part *dataset.Part) error {
		failure, signature, risk := part.Texts("failure"), part.Texts("signature"), part.Reals("risk")
		step, length, isNew := part.Wholes("step"), part.Wholes("episode_step"), part.Flags("new")
		for row := range part.Rows {
			g := f.add(failure.Value(row), risk.Value(row), step.Value(row), isNew.Value(row))
			if step.Value(row) <= maxRuleSteps {
				f.early = append(f.early, finding{step.Value(row), g})
			}
			if l := cases[identity{g.failure, signature.Value(row)}]; l != nil {
				if l.Seen++; isNew.Value(row) {
					l.Length = cmp.Or(l.Length, int(length.Value(row)))
				}
			}
		}
		return nil
	})
	for _, l := range listed {
		// A case is stored at once, but its row only at the next checkpoint.
		if twin := cases[l.identity]; twin.Seen == 0 {
			f.add(l.failure, l.risk, l.Step, true)
			twin.Seen = 1
		}
		l.group, l.Seen = f.groups[l.failure], cases[l.identity].Seen
	}
	slices.Sort(f.discoveries)
	return f, err
}

func (f *findings) add(failure string, risk float64, step int64, isNew bool) *group {
	g := f.groups[failure]
	if g == nil {
		failure = strings.Clone(failure)
		g = &group{Name: name(failure), failure: failure, Risk: risk, FirstStep: step}
		f.groups[failure] = g
	}
	g.Failures, g.FirstStep = g.Failures+1, min(g.FirstStep, step)
	if isNew {
		g.Distinct, f.discoveries = g.Distinct+1, append(f.discoveries, step)
	}
	return g
}

func (f *findings) discoveredAfter(step int64) int {
	before, _ := slices.BinarySearch(f.discoveries, step+1)
	return len(f.discoveries) - before
}

// rankGroups puts the riskiest kind first, and among equals the one with more distinct failures.
func (p *runPage) rankGroups() {
	p.Groups = slices.SortedFunc(maps.Values(p.findings.groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.Risk, a.Risk), cmp.Compare(b.Distinct, a.Distinct), cmp.Compare(a.failure, b.failure))
	})
	if extra := len(p.Groups) - maxGroups; extra > 0 {
		p.Groups = p.Groups[:maxGroups]
		p.leaveOut("The %s of least risk, with their cases. All are in findings/.", count(extra, "kind"))
	}
	for i, g := range p.Groups {
		g.Rank = i + 1
	}
	if p.spec == nil {
		return
	}
	for _, kind := range p.spec.Failures {
		if p.findings.groups[kind.Name] == nil {
			p.Unseen = append(p.Unseen, name(kind.Name))
		}
	}
	if extra := len(p.Unseen) - maxGroups; extra > 0 {
		p.Unseen = append(p.Unseen[:maxGroups], whole(extra)+" more")
	}
}
