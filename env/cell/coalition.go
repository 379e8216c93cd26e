package cell

// coalition repairs a chain locally. The agents that asked call in those of the damaged
// segment and then their neighbours, ring by ring, until the solver can replace the segment
// among the members. The other agents keep their roles and go on working.
type coalition struct{ *mechanism }

func (c coalition) Compute() (*chains, error) {
	c.involved = c.requests
	for t := range c.tasks {
		if c.result[t] = append(c.result[t][:0], c.roles[t]...); c.damage[t] == intact {
			continue
		}
		c.involved |= c.agentsOf(t, c.damage[t])
		for {
			mended, err := c.mend(t)
			if mended {
				break
			}
			if err != nil || !c.recruit() {
				return nil, err
			}
		}
	}
	return &c.result, nil
}

// mend tries ever wider segments, as long as all their agents are members.
func (c coalition) mend(task int) (bool, error) {
	part, whole := c.damage[task], segment{-1, len(c.tasks[task].steps)}
	c.solver.limit(c.involved)
	for c.agentsOf(task, part)&^c.involved == 0 {
		if found, err := c.solve(task, part); found || err != nil || part == whole {
			c.widened = c.widened || found && part != c.damage[task]
			return found, err
		}
		part = segment{max(part.entry-1, whole.entry), min(part.exit+1, whole.exit)}
	}
	return false, nil
}

// agentsOf returns those with a role in a segment.
func (c coalition) agentsOf(task int, part segment) (agents set) {
	first, last := part.span(c.roles[task])
	for _, r := range c.roles[task][first : last+1] {
		agents |= only(r.agent)
	}
	return agents
}

// recruit adds the next ring of neighbours. Messages pass where workpieces no longer can,
// and a last call goes to the agents that no route ever led to.
func (c coalition) recruit() bool {
	members := c.involved
	for member := range members.all() {
		c.involved |= c.neighbours[member]
	}
	if c.involved == members {
		c.involved = c.everyone()
	}
	c.effort++
	return c.involved != members
}
