package cell

// world is the physical state of a plant, which mechanism and oracle both read.
type world struct {
	*plant
	failed []bool  // by fault
	stock  []int32 // by tool
	// ordered and unstarted say, by task, whether it is in production and how many
	// workpieces of its order are still to be begun.
	ordered   []bool
	unstarted []int32
	roles     chains
	pieces    []workpiece
	// halted agents move no workpiece for the next pause steps.
	halted set
	pause  int32

	// These follow from the above.
	dead, cutOff set
	offers       [][]set // by task and step: the robots that can apply it now
	// changed is raised for the oracle whenever what can be done changes.
	changed bool
}

func newWorld(p *plant) *world {
	w := &world{
		plant: p, failed: make([]bool, len(p.faults)), ordered: make([]bool, len(p.tasks)),
		unstarted: make([]int32, len(p.tasks)), roles: newChains(p), pieces: make([]workpiece, 0, maxWorkpieces),
	}
	for _, tool := range p.tools {
		w.stock = append(w.stock, tool.stock)
	}
	for _, task := range p.tasks {
		w.offers = append(w.offers, make([]set, len(task.steps)))
	}
	w.ordered[0] = true
	w.updateOffers()
	return w
}

func (w *world) copyFrom(other *world) {
	copy(w.failed, other.failed)
	copy(w.stock, other.stock)
	copy(w.ordered, other.ordered)
	copy(w.unstarted, other.unstarted)
	for t := range w.tasks {
		w.roles[t] = append(w.roles[t][:0], other.roles[t]...)
		copy(w.offers[t], other.offers[t])
	}
	w.pieces = append(w.pieces[:0], other.pieces...)
	w.halted, w.pause, w.dead, w.cutOff, w.changed = other.halted, other.pause, other.dead, other.cutOff, true
}

func (w *world) setFault(index int, failed bool) {
	f := &w.faults[index]
	if f.kind == brokenTool {
		if w.stock[f.index] = 0; !failed {
			w.stock[f.index] = w.tools[f.index].stock
		}
	}
	w.mark(index, failed)
	if f.kind == brokenTool || f.kind == deadRobot {
		w.updateOffers()
	}
}

func (w *world) mark(index int, failed bool) {
	w.failed[index], w.changed = failed, true
	var agents *set
	switch w.faults[index].kind {
	case deadRobot, deadCart:
		agents = &w.dead
	case cutOffRobot:
		agents = &w.cutOff
	default:
		return
	}
	if *agents &^= only(w.faults[index].owner); failed {
		*agents |= only(w.faults[index].owner)
	}
}

func (w *world) order(task int) {
	w.ordered[task], w.unstarted[task], w.changed = true, w.tasks[task].batch, true
}

func (w *world) updateOffers() {
	w.changed = true
	for t := range w.tasks {
		for s := range w.offers[t] {
			step := &w.tasks[t].steps[s]
			w.offers[t][s] = w.holders(step, step.amount)
		}
	}
}

// holders returns the living robots with a sound tool for a step and so much stock.
func (w *world) holders(step *step, amount int32) (robots set) {
	for _, t := range step.tools {
		if tool := &w.tools[t]; (tool.fault == noFault || !w.failed[tool.fault]) && w.stock[t] >= amount {
			robots |= only(tool.robot)
		}
	}
	return robots &^ w.dead
}

// isOpen reports whether workpieces can travel on a route.
func (w *world) isOpen(r route) bool {
	return !w.failed[r.fault] && r.agents&(w.dead|w.cutOff) == 0
}

// carries reports whether the agent of a role can bring a workpiece from its sender to its receiver.
func (w *world) carries(r *role) bool {
	route := w.routeOf(r)
	return route != nil && w.isOpen(*route)
}
