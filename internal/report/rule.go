package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/train"
)

const (
	// minFailures is how many a rule needs to be fitted to, and half that to be judged on.
	minFailures = 8
	// A tree is grown on at most so many examples of each class.
	fittedRows  = 1500
	maxBranches = 3
)

// rule says where a group's failures occur. Its figures come from episodes that it
// was not fitted to.
type rule struct {
	// Opening leads into the branches, any of which may hold. Unit is "step" or "episode".
	Opening, Unit string
	Branches      [][]condition
	// The rule holds for Caught of the Judged failures, and for a Share of all units.
	Caught, Judged int64
	Share          float64
	// These are the failure rates where it holds and where it does not.
	Inside, Outside float64
}

type condition struct{ Field, Words string }

// Covered is the share of the failures for which the rule holds.
func (r *rule) Covered() float64 { return float64(r.Caught) / float64(r.Judged) }

// Fit grades the rule by how much more of the failures it covers than of everything.
func (r *rule) Fit() string {
	switch lead := r.Covered() - r.Share; {
	case r.Covered() >= 0.9 && r.Inside >= 0.75:
		return "close"
	case lead >= 0.5:
		return "fair"
	}
	return "loose"
}

// explainGroups gives each group its rules, or the reason for having none.
func (p *runPage) explainGroups() error {
	for _, g := range p.Groups {
		g.NoRule = "There are too few recorded failures of this kind to say where they occur."
	}
	if p.spec == nil || p.tally.Failures < minFailures {
		return nil
	}
	steps, starts, err := p.readSamples()
	if err != nil {
		return err
	}
	for i, g := range p.Groups {
		if i >= maxRuleGroups {
			g.NoRule = "Only the " + whole(maxRuleGroups) + " riskiest kinds are searched for a rule."
			continue
		}
		for _, r := range []*rule{
			starts.fit(i, g, &rule{Opening: "Episodes fail most when, at their start,", Unit: "episode"}),
			steps.fit(i, g, &rule{Opening: "Steps fail most when, going into them,", Unit: "step"}),
		} {
			if r != nil {
				g.Rules = append(g.Rules, r)
			}
		}
	}
	p.sampled = &steps.all.offered
	return nil
}

func (p *runPage) admitRuleLimits() {
	if p.sampled == nil {
		return
	}
	if p.episodes.fairRows == *p.sampled || p.tally.Steps > maxRuleSteps {
		p.leaveOut("Rules rest on the first %s. They look no further than keep.steps_megabytes allows, nor past step %s.", count(*p.sampled, "recorded step"), whole(maxRuleSteps))
	}
	if max(len(p.spec.Observation), len(p.spec.Actions.Box)) > maxRuleFields {
		p.leaveOut("Rules look only at the first %d fields of the observation and of the action.", maxRuleFields)
	}
}

// HasRules reports whether any group got one.
func (p *runPage) HasRules() bool {
	return slices.ContainsFunc(p.Groups, func(g *group) bool { return len(g.Rules) > 0 })
}

// divide sets the held-out examples apart from the rest, less those with a bit of skip.
func (s *sample) divide(examples []example, skip uint16) (fitted, heldOut [][]float64) {
	for _, e := range examples {
		switch {
		case e.failed&skip != 0:
		case e.heldOut:
			heldOut = append(heldOut, e.values)
		default:
			fitted = append(fitted, e.values)
		}
	}
	// Thinning evenly keeps the whole run in view.
	if all := len(fitted); all > fittedRows {
		for i := range fittedRows {
			fitted[i] = fitted[i*all/fittedRows]
		}
		fitted = fitted[:fittedRows]
	}
	return s.withGaps(fitted), s.withGaps(heldOut)
}

// fit completes r for the group of the given index, or returns nil if no rule holds up.
func (s *sample) fit(index int, g *group, r *rule) *rule {
	failing, heldFailing := s.divide(s.failing[index].kept, 0)
	passing, heldPassing := s.divide(s.all.kept, 1<<index)
	if len(failing) < minFailures || len(heldFailing) < minFailures/2 {
		return nil
	}
	g.NoRule = "No simple rule on the observation or the action sets these failures apart."
	if len(passing) == 0 || len(heldPassing) == 0 {
		return nil
	}
	t, leaves := growTree(s.fields, passing, failing)
	leaves = slices.DeleteFunc(leaves, func(l leaf) bool { return l.tally[1] < float64(len(failing))/10 })
	leaves = leaves[:min(len(leaves), maxBranches)]
	r.Caught, r.Judged = matches(leaves, heldFailing), int64(len(heldFailing))
	falseAlarms := matches(leaves, heldPassing)
	_, leastCovered, _ := train.Tally{Episodes: r.Judged, FailedEpisodes: r.Caught}.FailureRate()
	alarmed, _, mostAlarmed := train.Tally{Episodes: int64(len(heldPassing)), FailedEpisodes: falseAlarms}.FailureRate()
	if leastCovered <= mostAlarmed {
		return nil
	}
	// The reservoirs overstate failures, so the rates are weighed back.
	base := float64(s.failing[index].offered) / float64(s.all.offered)
	r.Share = base*r.Covered() + (1-base)*alarmed
	r.Inside, r.Outside = base*r.Covered()/r.Share, base*(1-r.Covered())/(1-r.Share)
	for _, l := range leaves {
		r.Branches = append(r.Branches, t.conditions(l.tests))
	}
	return r
}

func matches(leaves []leaf, rows [][]float64) (total int64) {
	for _, row := range rows {
		if slices.ContainsFunc(leaves, func(l leaf) bool {
			return !slices.ContainsFunc(l.tests, func(t test) bool { return !t.passes(row) })
		}) {
			total++
		}
	}
	return total
}

// conditions words a leaf's tests, with those on one number merged.
func (t *tree) conditions(tests []test) (all []condition) {
	for i, first := range tests {
		f, same := t.fields[first.field], func(other test) bool { return other.field == first.field }
		switch {
		case first.choice && (first.want || !slices.ContainsFunc(tests[i:], func(other test) bool { return same(other) && other.want })):
			words := map[bool]string{true: "is “", false: "is not “"}[first.want]
			all = append(all, condition{f.name, words + name(f.choices[min(max(int(first.cut), 0), len(f.choices)-1)]) + "”"})
		case !first.choice && !slices.ContainsFunc(tests[:i], same):
			above, atMost := math.Inf(-1), math.Inf(1)
			for _, other := range tests {
				if same(other) && other.want {
					atMost = min(atMost, other.cut)
				} else if same(other) {
					above = max(above, other.cut)
				}
			}
			all = append(all, condition{f.name, wordRange(above, atMost, t.whole[first.field])})
		}
	}
	return all
}

func wordRange(above, atMost float64, whole bool) string {
	// Adding zero turns −0 into 0.
	text := func(value float64) string { return strconv.FormatFloat(value+0, 'g', 12, 64) }
	switch {
	case math.IsInf(above, 0):
		return "is at most " + text(atMost)
	case whole && math.IsInf(atMost, 0):
		return "is at least " + text(above+1)
	case math.IsInf(atMost, 0):
		return "is above " + text(above)
	case whole && above+1 == atMost:
		return "is " + text(atMost)
	case whole:
		return "is from " + text(above+1) + " to " + text(atMost)
	}
	return "is between " + text(above) + " and " + text(atMost)
}
