package cell

import "errors"

var errNoCart = errors.New("no cart serves a trip of the solution")

// solver finds the way with the fewest trips, by breadth-first search over pairs of a
// robot and the number of steps done.
type solver struct {
	*world
	bugs
	members   set
	connected bool
	next      []set
	// layers holds, for each number of trips and then each step, the robots at which
	// that step is first seen done.
	layers []set
	// way lists what the workpiece meets, from last to first.
	way []visit
}

type visit struct {
	agent   agent
	applies steps
}

func newSolver(w *world, defects bugs) solver {
	return solver{
		world: w, bugs: defects, next: make([]set, w.robots),
		layers: make([]set, (w.robots*w.longestTask+1)*w.longestTask), way: make([]visit, 0, w.longestChain()+w.longestTask),
	}
}

func (s *solver) goesBack() bool { return !s.oneWay && !s.oneWayRoutes || s.twoWayBelts }

func (s *solver) mayUse(r route) bool { return r.agents&^s.members == 0 && s.isOpen(r) }

// limit keeps the next searches to some agents.
func (s *solver) limit(members set) { s.members, s.connected = members, false }

// connect works out where one trip can lead.
func (s *solver) connect() {
	s.connected = true
	clear(s.next)
	for _, r := range s.routes {
		if s.mayUse(r) {
			if s.next[r.from] |= only(r.to); s.goesBack() {
				s.next[r.to] |= only(r.from)
			}
		}
	}
	for via := 0; s.skipsHops && via < s.robots; via++ {
		for from, next := range s.next {
			if next.has(agent(via)) {
				s.next[from] |= s.next[via]
			}
		}
	}
}

// candidates returns the members that can apply a step.
func (s *solver) candidates(task, position int) set {
	if step := &s.tasks[task].steps[position]; s.ignoresAmounts {
		return s.holders(step, min(step.amount, 1)) & s.members
	}
	return s.offers[task][position] & s.members
}

// search looks for a way past one of the candidates for each step in turn. It returns
// the number of trips, or -1, and how many states it saw.
func (s *solver) search(candidates []set, mostTrips int) (trips, states int) {
	if !s.connected {
		s.connect()
	}
	var seen [maxSteps]set
	width := len(candidates)
	for ; trips <= mostTrips; trips++ {
		layer, earlier := s.layers[trips*width:][:width], states
		for k := range layer {
			var robots set
			if trips > 0 {
				for from := s.layers[(trips-1)*width+k]; from != 0; from &= from - 1 {
					robots |= s.next[from.first()]
				}
			}
			if k > 0 {
				robots |= layer[k-1] & candidates[k]
			} else if trips == 0 {
				robots = candidates[0]
			}
			layer[k] = robots &^ seen[k]
			seen[k] |= robots
			states += layer[k].size()
		}
		if layer[width-1] != 0 {
			return trips, states
		} else if states == earlier {
			break
		}
	}
	return -1, states
}

// trace reads the way out of the layers, for the steps from first on. Of equal ways it
// takes the one that applies each step soonest.
func (s *solver) trace(trips, first, width int) error {
	s.way = s.way[:0]
	robot := s.layers[trips*width+width-1].first()
	for k := width - 1; k >= 0; {
		from := s.origin(trips, width, k, robot)
		if from == nobody {
			s.way = append(s.way, visit{robot, 1 << (first + k)})
			k--
			continue
		}
		cart := s.cartFor(from, robot)
		if cart == nobody {
			return errNoCart
		}
		s.way = append(s.way, visit{agent: robot}, visit{agent: cart})
		robot, trips = from, trips-1
	}
	return nil
}

// origin returns a robot one trip earlier from which a workpiece came with step k done.
func (s *solver) origin(trips, width, k int, robot agent) agent {
	if trips > 0 {
		for from := s.layers[(trips-1)*width+k]; from != 0; from &= from - 1 {
			if s.next[from.first()].has(robot) {
				return from.first()
			}
		}
	}
	return nobody
}

func (s *solver) cartFor(from, to agent) agent {
	for _, r := range s.routes {
		if (r.from == from && r.to == to || r.from == to && r.to == from && s.goesBack()) && s.mayUse(r) {
			return r.cart
		}
	}
	return nobody
}
