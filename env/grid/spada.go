package grid

const (
	// spadaRounds caps a run. Members are excluded only in its first half, so that they
	// have time to find a place.
	spadaRounds   = 16
	maxCandidates = 10
)

// spada partitions without a centre. The leader of each part evaluates its members'
// acquaintances, takes in those that bring the part's mean trust nearer to the grid's, and
// excludes members that keep it away, until it is near enough or nothing helps.
type spada struct {
	*world
	graph
	// target is the grid's mean trust, and a leader within goal of it is content.
	target, goal float64
	found        structure
	result       structure
}

func newSPADA(w *world) *spada {
	return &spada{world: w, found: newStructure(maxPlants), result: newStructure(2 * maxPlants)}
}

func (s *spada) Compute() (*structure, error) {
	s.build()
	s.goal = s.slack / 2
	for round, busy := 0, true; busy && round < spadaRounds; round++ {
		busy = false
		for i := range s.founded {
			if team := &s.teams[i]; team.active && team.size > 0 {
				s.lead(team, round)
				busy = busy || team.active
			}
		}
		s.work += 2 * s.values[candidates]
	}
	s.convert()
	return &s.result, nil
}

// lead is one leader's turn. It stops when it is content or has long found nothing.
func (s *spada) lead(t *team, round int) {
	const patience = 3
	switch {
	case s.distance(t.sum, t.size) <= s.goal*s.goal:
		t.active = false
	case t.size == 1 && s.apply(t), s.integrate(t), round < spadaRounds/2 && s.exclude(t):
		t.idle = 0
	default:
		t.idle++
		t.active = t.idle < patience
	}
}

// apply offers a plant that is alone to its acquaintances' leaders, and reports whether one took it.
func (s *spada) apply(alone *team) bool {
	var taker *team
	highest := 0.0
	for range s.values[candidates] {
		other := s.teamOf(s.acquaintance(alone.cursor, s.chance.Rand))
		if benefit := s.benefit(other, alone.cursor); benefit > highest {
			taker, highest = other, benefit
		}
	}
	if taker != nil {
		taker.active = true
		s.move(alone.cursor, taker)
	}
	return taker != nil
}

// build makes the acquaintance graph of the installed structure.
func (s *spada) build() {
	count, omitted := s.installed.count(), -1
	if s.bugs.omitsAmongMany && count > s.bugs.Many || s.bugs.omitsAmongFew && count < s.bugs.Few {
		omitted = count - 1
	}
	s.reset(s.trust)
	for i := range count {
		if i != omitted {
			s.addTeam(s.installed.part(i))
		}
	}
	s.acquaint(s.values[acquaintances], s.chance.Rand)
	sum := 0.0
	for i := range s.founded {
		sum += s.teams[i].sum
	}
	s.target = sum / float64(max(1, len(s.order)))
	s.work = len(s.order)
}

// distance is squared, and zero for a part that is gone.
func (s *spada) distance(sum float64, size int) float64 {
	if size == 0 {
		return 0
	}
	gap := sum/float64(size) - s.target
	return gap * gap
}

// benefit counts the harm to the part that loses the plant too, or two leaders would
// trade one plant for ever. A leader takes a plant that does its own part no good only
// if that plant is alone.
func (s *spada) benefit(taker *team, candidate plant) float64 {
	giver, trust := s.teamOf(candidate), s.trust[candidate]
	if giver == taker {
		return 0
	}
	gain := s.distance(taker.sum, taker.size) - s.distance(taker.sum+trust, taker.size+1)
	if gain <= 0 && giver.size > 1 {
		return 0
	}
	return gain + s.distance(giver.sum, giver.size) - s.distance(giver.sum-trust, giver.size-1)
}

// integrate takes in the best of some acquaintances, and reports whether there were any.
func (s *spada) integrate(taker *team) bool {
	var offers [maxCandidates]plant
	var benefits [maxCandidates]float64
	evaluated := s.values[candidates]
	for i := range evaluated {
		offers[i] = s.acquaintance(s.nextMember(taker), s.chance.Rand)
		benefits[i] = s.benefit(taker, offers[i])
	}
	taken := 0
	for taken < s.values[integrations] {
		best := 0
		for i := range evaluated {
			if benefits[i] > benefits[best] {
				best = i
			}
		}
		if benefits[best] <= 0 {
			break
		}
		// Each integration changes what the next is worth.
		if benefits[best] = 0; s.benefit(taker, offers[best]) > 0 {
			s.teamOf(offers[best]).active = true
			s.move(offers[best], taker)
			s.covered |= 1 << integrated
			taken++
		}
	}
	return taken > 0
}

// exclude makes the most harmful of some members a part of its own, and reports whether
// there was one. Two are never parted, since that would leave no part at all.
func (s *spada) exclude(t *team) bool {
	if t.size <= 2 {
		return false
	}
	worst, nearest := plant(-1), s.distance(t.sum, t.size)
	for range min(t.size, s.values[candidates]) {
		member := s.nextMember(t)
		if distance := s.distance(t.sum-s.trust[member], t.size-1); distance < nearest {
			worst, nearest = member, distance
		}
	}
	if worst >= 0 {
		s.move(worst, s.newTeam())
		s.covered |= 1 << excluded
	}
	return worst >= 0
}

// convert turns the graph into sets.
func (s *spada) convert() {
	s.collect(&s.found)
	s.result.clear()
	for i := range s.found.count() {
		members := s.found.part(i)
		if s.bugs.replaces && len(members) > s.bugs.Large {
			members = s.found.part(s.chance.IntN(s.found.count()))
		}
		if s.bugs.truncates && len(members) > s.bugs.Large {
			members = members[:s.bugs.Large]
		}
		s.result.add(members)
	}
}
