package grid

import "math/rand/v2"

const maxAcquaintances = 20

// graph is SPADA's acquaintance graph. The marked edges link each part's members in a
// ring. The unmarked ones lead from each plant to those a few random distances further
// on in a random order, which takes no time to build.
type graph struct {
	weights []float64

	next, previous [maxPlants]plant
	team           [maxPlants]int16
	teams          [maxPlants]team
	// founded counts the teams in use, and vacant lists the empty ones among them.
	founded int
	vacant  []int16

	order     []plant
	position  [maxPlants]int16
	distances []int

	vacantSpace   [maxPlants]int16
	orderSpace    [maxPlants]plant
	distanceSpace [maxAcquaintances]int
}

// team is a part, as its leader knows it.
type team struct {
	sum    float64
	size   int
	number int16
	// cursor is the member whose turn it is to be looked at.
	cursor plant
	// idle counts the latest rounds in which nothing helped.
	idle   uint8
	active bool
}

func (g *graph) reset(weights []float64) {
	g.weights, g.founded = weights, 0
	g.vacant, g.order, g.distances = g.vacantSpace[:0], g.orderSpace[:0], g.distanceSpace[:0]
}

func (g *graph) newTeam() *team {
	number := int16(g.founded)
	if last := len(g.vacant) - 1; last >= 0 {
		number, g.vacant = g.vacant[last], g.vacant[:last]
	} else {
		g.founded++
	}
	g.teams[number] = team{number: number, active: true}
	return &g.teams[number]
}

func (g *graph) addTeam(members []plant) {
	t := g.newTeam()
	for _, member := range members {
		g.link(member, t)
	}
	g.order = append(g.order, members...)
}

func (g *graph) acquaint(count int, random *rand.Rand) {
	shuffleFirst(g.order, len(g.order), random)
	for i, member := range g.order {
		g.position[member] = int16(i)
	}
	for range count {
		g.distances = append(g.distances, 1+random.IntN(max(1, len(g.order)-1)))
	}
}

// acquaintance follows one of a plant's unmarked edges.
func (g *graph) acquaintance(of plant, random *rand.Rand) plant {
	at := int(g.position[of]) + g.distances[random.IntN(len(g.distances))]
	if at >= len(g.order) {
		at -= len(g.order)
	}
	return g.order[at]
}

func (g *graph) teamOf(member plant) *team { return &g.teams[g.team[member]] }

func (g *graph) nextMember(t *team) plant {
	t.cursor = g.next[t.cursor]
	return t.cursor
}

func (g *graph) link(member plant, t *team) {
	if t.size == 0 {
		t.cursor, g.previous[member] = member, member
	}
	before := g.previous[t.cursor]
	g.next[before], g.previous[member] = member, before
	g.next[member], g.previous[t.cursor] = t.cursor, member
	g.team[member], t.sum, t.size = t.number, t.sum+g.weights[member], t.size+1
}

func (g *graph) move(member plant, to *team) {
	from, before, after := g.teamOf(member), g.previous[member], g.next[member]
	g.next[before], g.previous[after] = after, before
	if from.cursor == member {
		from.cursor = before
	}
	if from.sum, from.size = from.sum-g.weights[member], from.size-1; from.size == 0 {
		g.vacant = append(g.vacant, from.number)
	}
	g.link(member, to)
}

// collect follows the marked edges.
func (g *graph) collect(s *structure) {
	s.clear()
	for i := range g.founded {
		if t := &g.teams[i]; t.size > 0 {
			for range t.size {
				s.members = append(s.members, g.nextMember(t))
			}
			s.add(nil)
		}
	}
}
