package grid

const maxParticles = 4

// psopp is a particle swarm whose positions are partitionings within the bounds. Each
// particle moves at random, towards its own best position or towards the swarm's.
type psopp struct {
	*world
	limits bounds
	swarm  [maxParticles]particle
	// leader has the best position that any particle has seen.
	leader *particle
	// first and second hold the parts that a move is making.
	first, second []plant
	result        structure
}

type particle struct {
	position, best position
	// target holds each plant's part in best, or -1, unless stale.
	target [maxPlants]int16
	stale  bool
}

func newPSOPP(w *world) *psopp {
	p := &psopp{world: w, first: make([]plant, 0, maxPlants), second: make([]plant, 0, maxPlants), result: newStructure(maxPlants)}
	for i := range p.swarm {
		p.swarm[i].position, p.swarm[i].best = newPosition(w.Plants[1]), newPosition(w.Plants[1])
	}
	return p
}

func (p *psopp) Compute() (*structure, error) {
	const perfect = 1e-12
	p.limits, p.work = p.values.bounds(), 0
	swarm := p.swarm[:p.values[particles]]
	p.leader = &swarm[0]
	for i := range swarm {
		start := &p.installed
		if i >= p.values[fromCurrent] {
			start = &p.result
			start.draw(p.limits, p.chance.Rand)
		}
		swarm[i].position.load(start, p.trust)
		p.remember(&swarm[i])
	}
	for iteration := 0; iteration < p.values[iterations] && p.cost(&p.leader.best) > perfect; iteration++ {
		for i := range swarm {
			// The margin keeps rounding from passing for progress.
			if p.move(&swarm[i]); p.cost(&swarm[i].position) < p.cost(&swarm[i].best)-perfect {
				p.remember(&swarm[i])
			}
		}
		p.work += p.limits.plants
	}
	p.result.clear()
	for i := range p.leader.best.parts {
		p.result.add(p.leader.best.members(i))
	}
	return &p.result, nil
}

// cost falls as fitness rises. It takes the position on trust, valid or not.
func (p *psopp) cost(at *position) float64 { return at.variance(p.clusters) }

func (p *psopp) remember(one *particle) {
	one.best.copyFrom(&one.position)
	one.stale = true
	if p.cost(&one.best) < p.cost(&p.leader.best) {
		p.leader = one
	}
}

// move falls back on a random move when the particle can come no nearer to its guide.
func (p *psopp) move(one *particle) {
	at := &one.position
	if roll := p.chance.IntN(100) - p.values[randomMoves]; roll >= 0 {
		guide := p.leader
		if roll < p.values[ownMoves] {
			guide = one
		}
		if at.moments != guide.best.moments && p.approach(at, guide) {
			return
		}
	}
	const operators = 3
	for i, first := 0, p.chance.IntN(operators); i < operators; i++ {
		switch operator := (first + i) % operators; {
		case operator == 0 && p.splitAtRandom(at), operator == 1 && p.joinAtRandom(at), operator == 2 && p.exchangeAtRandom(at):
			return
		}
	}
}

func (p *psopp) approach(at *position, guide *particle) bool {
	if guide.stale {
		for i := range p.limits.plants {
			guide.target[i] = -1
		}
		for i := range guide.best.parts {
			for _, member := range guide.best.members(i) {
				guide.target[member] = int16(i)
			}
		}
		guide.stale = false
	}
	surplus := len(at.parts) - len(guide.best.parts)
	return surplus < 0 && p.splitTowards(at, &guide.target) || surplus > 0 && p.joinTowards(at, &guide.target) || p.exchangeTowards(at, &guide.target)
}
