package platoon

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// The kinds of failure. One for each property follows.
const (
	unjustified = iota
	outranked
	propertyFailures
)

// A pressing matter may wait for all others of high utility, and the rest for all older requests too.
const pressing, patient = 10 * kilometre, 30 * kilometre

// property reads "while a vehicle is in scope, it is never due for deadline steps on end".
type property struct {
	name       string
	scope, due func(r view, v int) bool
	deadline   int16
	risk       float64
}

func inPlatoon(r view, v int) bool { return r.Vehicles[v].inPlatoon() }

var properties = [...]property{
	{"refill", inPlatoon, view.drained, pressing, 10},
	{"arrival", inPlatoon, func(r view, v int) bool { return r.Vehicles[v].near() }, pressing, 5},
	{"release", inPlatoon, func(r view, v int) bool { return r.Vehicles[v].Usage == wishing }, patient, 5},
	{"relief", view.leads, func(r view, v int) bool { return r.withSomeone(view.mayRelieve, v) }, pressing, 5},
	{"company", view.leads, func(r view, v int) bool { return r.size(v) == 1 }, pressing, 2},
	{"admission", func(r view, v int) bool { return r.Vehicles[v].Usage == asking },
		func(r view, v int) bool { return r.withSomeone(view.mayJoin, v) || r.withSomeone(view.mayFound, v) }, patient, 2},
}

// The transitions of a property's automaton, whose states are outside, inside and due.
const (
	entered = iota
	left
	fellDue
	settled
	moves
)

var moveNames = [moves]string{"entered", "left", "fell due", "settled"}

// Labels are the rules, then each property's transitions.
const propertyLabels, labels = len(rules), len(rules) + len(properties)*moves

// monitor is a property's automaton for one vehicle.
type monitor struct {
	Inside, Due bool
	Waited      int16
}

type monitors [maxVehicles][len(properties)]monitor

func cover(out *env.State, label int) {
	if !slices.Contains(out.Labels, label) {
		out.Labels = append(out.Labels, label)
	}
}

// judge holds an operation against the rules, before it is carried out.
func judge(r view, o operation, out *env.State) {
	best := nobody
	for i := range rules {
		if rules[i].justifies(r, o) {
			cover(out, i)
			if best == nobody || rules[i].utility > rules[best].utility {
				best = i
			}
		}
	}
	if best == nobody {
		out.Fail(unjustified, verbNames[o.verb]+" while "+r.role(o.subject))
		return
	}
	for i := range rules {
		if rules[i].utility > rules[best].utility && rules[i].eligible(r) {
			out.Fail(outranked, rules[best].name+" before "+rules[i].name)
			return
		}
	}
}

// begin puts each automaton in the state that the configuration implies, which covers nothing.
func (m *monitors) begin(r view) {
	for v := range m {
		for p := range properties {
			m[v][p] = monitor{Inside: properties[p].scope(r, v)}
		}
	}
}

// watch moves the automata after the road has changed.
func (m *monitors) watch(r view, out *env.State) {
	for v := range m {
		if r.Vehicles[v].Usage == gone && m[v] == [len(properties)]monitor{} {
			continue
		}
		for p := range properties {
			was, first, inside := &m[v][p], propertyLabels+p*moves, properties[p].scope(r, v)
			due := inside && properties[p].due(r, v)
			switch {
			case was.Due && !due:
				cover(out, first+settled)
				was.Waited = 0
			case was.Inside && !inside:
				cover(out, first+left)
			case inside && !was.Inside:
				cover(out, first+entered)
			}
			if due && !was.Due {
				cover(out, first+fellDue)
			}
			was.Inside, was.Due = inside, due
		}
	}
}

// tick lets a step pass, and returns the least share of any deadline that is left.
func (m *monitors) tick(r view, out *env.State) float64 {
	margin := 1.0
	for p := range properties {
		worst := 0
		for v := range m {
			if m[v][p].Due {
				m[v][p].Waited++
			}
			if m[v][p].Waited > m[worst][p].Waited {
				worst = v
			}
		}
		remaining := max(properties[p].deadline-m[worst][p].Waited, 0)
		if remaining == 0 {
			out.Fail(propertyFailures+p, "while "+r.role(worst))
		}
		margin = min(margin, float64(remaining)/float64(properties[p].deadline))
	}
	return margin
}
