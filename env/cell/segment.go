package cell

import "slices"

// segment is the part of a task that is solved anew. The steps entry and exit stay with
// their robots, and either may lie outside the task, which leaves that end free.
type segment struct{ entry, exit int }

var intact = segment{entry: maxSteps, exit: -1}

func (s *segment) cover(entry, exit int) { s.entry, s.exit = min(s.entry, entry), max(s.exit, exit) }

// span returns the places in a chain of the roles that apply entry and exit, or else its ends.
func (s segment) span(chain []role) (first, last int) {
	last = len(chain) - 1
	for i, r := range chain {
		if s.entry >= 0 && r.applies>>s.entry&1 != 0 {
			first = i
		}
		if r.applies>>s.exit&1 != 0 {
			return first, i
		}
	}
	return first, last
}

// solve puts into the result a task's installed chain with one segment replaced.
func (m *mechanism) solve(task int, part segment) (found bool, err error) {
	old, length := m.roles[task], len(m.tasks[task].steps)
	first, last := max(part.entry, 0), min(part.exit, length-1)
	var room [maxSteps]set
	candidates := room[:last-first+1]
	for k := range candidates {
		candidates[k] = m.solver.candidates(task, first+k)
	}
	var head, tail []role
	if part.entry == first {
		entry, _ := part.span(old)
		head = old[:entry+1]
		candidates[0] &= only(old[entry].agent)
	}
	if part.exit == last {
		_, exit := part.span(old)
		tail = old[exit:]
		candidates[last-first] &= only(old[exit].agent)
	}
	if slices.Contains(candidates, 0) {
		return false, nil
	}

	mostTrips := m.robots * length
	if m.shortChains {
		// No more than twice as many roles as steps; each trip takes two.
		mostTrips = length - 1
	}
	trips, states := m.solver.search(candidates, mostTrips)
	if m.effort += states; trips < 0 {
		return false, nil
	}
	if err := m.solver.trace(trips, first, len(candidates)); err != nil {
		return false, err
	}

	chain := m.result[task][:0]
	for _, r := range head {
		chain = extend(chain, visit{r.agent, r.applies & firstSteps(first)})
	}
	for _, v := range slices.Backward(m.solver.way) {
		chain = extend(chain, v)
	}
	for _, r := range tail {
		chain = extend(chain, visit{r.agent, r.applies &^ firstSteps(last+1)})
	}
	m.result[task] = chain
	return true, nil
}

// extend adds a visit to the last role of a chain, or a role for it.
func extend(chain []role, v visit) []role {
	if len(chain) == 0 {
		return append(chain, role{agent: v.agent, sender: nobody, receiver: nobody, applies: v.applies, after: v.applies})
	}
	last := &chain[len(chain)-1]
	if last.agent == v.agent {
		last.applies, last.after = last.applies|v.applies, last.after|v.applies
		return chain
	}
	last.receiver = v.agent
	return append(chain, role{
		agent: v.agent, sender: last.agent, receiver: nobody,
		before: last.after, applies: v.applies, after: last.after | v.applies,
	})
}
