package cell

// Detect has every agent check its own roles, and ask for a reconfiguration if one is broken.
func (m *mechanism) Detect() bool {
	var alarmed set
	for t := range m.tasks {
		alarmed |= m.monitor(t)
	}
	content := m.witnesses &^ alarmed
	sent := alarmed | content&m.mutants[needlessRequest]
	m.activity = activity{
		requests: sent &^ m.mutants[lostRequest],
		passed:   mutations{lostRequest: sent, needlessRequest: content},
	}
	m.witnesses = 0
	return m.requests != 0
}

// monitor returns the agents that find fault with their roles in a task, and notes the damage.
func (m *mechanism) monitor(task int) (alarmed set) {
	damage, chain, offers := &m.damage[task], m.roles[task], m.offers[task]
	*damage = intact
	if len(chain) == 0 && m.ordered[task] {
		// A new order goes to the robots that could begin it.
		for _, t := range m.tasks[task].steps[0].tools {
			alarmed |= only(m.tools[t].robot)
		}
		damage.cover(-1, len(offers))
	}
	for i := range chain {
		r := &chain[i]
		for rest := r.applies; rest != 0; rest &= rest - 1 {
			if s := rest.first(); !offers[s].has(r.agent) {
				alarmed |= only(r.agent)
				damage.cover(s-1, s+1)
			}
		}
		if !m.noLinkChecks && !m.isRobot(r.agent) && !m.carries(r) {
			// Dead and cut-off agents cannot check on their neighbours.
			alarmed |= (only(r.sender) | only(r.agent) | only(r.receiver)) &^ (m.dead | m.cutOff)
			damage.cover(r.before.size()-1, r.before.size())
		}
	}
	return alarmed
}
