package cell

import "slices"

// Distribute sends the agents their new roles, and halts those involved for as long as
// the reconfiguration took.
func (m *mechanism) Distribute(result *chains) error {
	for t, chain := range *result {
		reassigned := differing(m.roles[t], chain)
		m.passed[lostAssignment] |= reassigned
		deaf := reassigned & m.mutants[lostAssignment]
		installed := m.roles[t][:0]
		if deaf != 0 {
			installed = slices.DeleteFunc(m.roles[t], func(r role) bool { return !deaf.has(r.agent) })
		}
		for i := range chain {
			if r := m.assignment(t, chain, i); !deaf.has(r.agent) {
				installed = append(installed, r)
			}
		}
		m.roles[t] = installed
	}
	m.scrapped = m.adopt()
	m.halted, m.pause = m.halted|m.involved, max(m.pause, m.duration())
	return nil
}

// assignment is the message that tells an agent of the role at i.
func (m *mechanism) assignment(task int, chain []role, i int) role {
	r := chain[i]
	if m.remainingSteps {
		all := firstSteps(len(m.tasks[task].steps))
		r.before, r.after = all&^r.before, all&^r.after
	}
	if m.misaddressedRoles && m.isRobot(r.agent) {
		for chain[i].applies == 0 {
			i++
		}
		r.agent = chain[i].agent
	}
	return r
}

// differing returns the agents whose roles are not the same in two chains.
func differing(old, chain []role) (agents set) {
	for len(old) > 0 && len(chain) > 0 && old[0] == chain[0] {
		old, chain = old[1:], chain[1:]
	}
	return lacking(old, chain) | lacking(chain, old)
}

// lacking returns the agents with a role in one chain that is not in the other.
func lacking(one, other []role) (agents set) {
	for _, r := range one {
		if !agents.has(r.agent) && !slices.Contains(other, r) {
			agents |= only(r.agent)
		}
	}
	return agents
}
