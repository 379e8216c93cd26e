package cell

// coalition repairs a chain locally. The agents that asked recruit their neighbours, ring
// by ring, until the solver can replace the damaged segment among the members. The other
// agents keep their roles and go on working.
type coalition struct{ *mechanism }

func (c coalition) Compute() (*chains, error) {
	c.involved = c.requests
	for t := range c.tasks {
		c.result[t] = append(c.result[t][:0], c.roles[t]...)
		for c.damage[t] != intact {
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
	for connected := false; c.owns(task, part); connected = true {
		if !connected {
			c.solver.connect(c.involved)
		}
		if found, err := c.solve(task, part); found || err != nil || part == whole {
			c.widened = c.widened || found && part != c.damage[task]
			return found, err
		}
		part = segment{max(part.entry-1, whole.entry), min(part.exit+1, whole.exit)}
	}
	return false, nil
}

func (c coalition) owns(task int, part segment) bool {
	first, last := part.span(c.roles[task])
	for _, r := range c.roles[task][first : last+1] {
		if !c.involved.has(r.agent) {
			return false
		}
	}
	return true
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
