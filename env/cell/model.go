package cell

import (
	"slices"

	"github.com/gauntlet/gauntlet/env/corridor"
)

// The constraints of the invariant.
const (
	capabilityConsistency = "capability consistency"
	ioConsistency         = "I/O consistency"
	matchingConditions    = "matching conditions"
	postcondition         = "postcondition"
	completeChain         = "complete chain"
)

// model is the oracle's knowledge of the plant. It reads the world and calls nothing
// of the mechanism.
type model struct {
	*world
	survey
}

func newModel(w *world) *model { return &model{world: w, survey: newSurvey(w.plant)} }

func (m *model) Installed() *chains { return &m.roles }

func (m *model) Check(configuration *chains) corridor.Violation {
	for t, chain := range *configuration {
		if !m.ordered[t] && len(chain) == 0 {
			continue
		}
		if constraint, detail := m.checkChain(t, chain); constraint != "" {
			return corridor.Violation{Constraint: constraint, Detail: detail}
		}
	}
	return corridor.Violation{}
}

// checkChain follows an imagined workpiece through a task's roles.
func (m *model) checkChain(task int, chain []role) (constraint, detail string) {
	at, done, offers := start(chain), steps(0), m.offers[task]
	if at < 0 {
		return completeChain, "no first role"
	}
	for visited := 1; visited <= len(chain); visited++ {
		r := &chain[at]
		switch {
		case r.before != done:
			return matchingConditions, ""
		case r.after != r.before|r.applies || r.after != firstSteps(done.size()+r.applies.size()):
			return postcondition, ""
		case !m.isRobot(r.agent) && !m.carries(r):
			return ioConsistency, m.obstacle(r)
		case m.isRobot(r.agent) && m.isRobot(r.receiver):
			return ioConsistency, "no cart"
		}
		for rest := r.applies; rest != 0; rest &= rest - 1 {
			if !offers[rest.first()].has(r.agent) {
				return capabilityConsistency, m.tasks[task].steps[rest.first()].capability
			}
		}
		if done = r.after; r.receiver == nobody {
			return checkEnd(done == firstSteps(len(offers)), visited == len(chain))
		}
		if at = successor(chain, at); at < 0 {
			return matchingConditions, ""
		}
	}
	return completeChain, "a loop"
}

func checkEnd(finished, allVisited bool) (constraint, detail string) {
	switch {
	case !finished:
		return completeChain, "ends early"
	case !allVisited:
		return matchingConditions, "a stray role"
	}
	return "", ""
}

// obstacle says why a cart cannot carry out its role.
func (m *model) obstacle(r *role) string {
	ends := only(r.sender) | only(r.receiver)
	switch {
	case m.routeOf(r) == nil:
		return "no such route"
	case m.dead.has(r.agent):
		return "dead cart"
	case m.dead&ends != 0:
		return "dead partner"
	case m.cutOff&ends != 0:
		return "partner cut off"
	}
	return "blocked route"
}

func (m *model) Differs(computed *chains) corridor.Violation {
	for t, chain := range *computed {
		installed := m.roles[t]
		if slices.Equal(chain, installed) {
			continue
		}
		for _, want := range chain {
			if !slices.Contains(installed, want) {
				return corridor.Violation{Constraint: fateOf(want, installed)}
			}
		}
		if len(installed) != len(chain) {
			return corridor.Violation{Constraint: "a role is left over"}
		}
	}
	return corridor.Violation{}
}

// fateOf says what became of a role that was not installed as it was computed.
func fateOf(want role, installed []role) string {
	for _, got := range installed {
		if got.sender != want.sender || got.receiver != want.receiver || got.applies != want.applies {
			continue
		}
		if got.agent == want.agent {
			return "a role has other conditions"
		} else if got.before == want.before {
			return "a role is with another agent"
		}
	}
	return "a role is missing"
}
