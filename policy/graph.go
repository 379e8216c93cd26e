package policy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
)

// graph plans in a stepwise world. It lays out the points within reach, those of low margin
// first, and finds the best way through them by value iteration.
type graph struct {
	*Planner
	aim     *Aim
	actions nn.Matrix

	nodes  []node
	points []float32
	// places finds a node by the sum of the codes of the moves that lead to it.
	places map[uint64]int
	codes  [MaxMoves]uint64
	open   []int

	// options has every action of the first node, and the few that matter of the others.
	options []option
	fees    []float32
	drawn   env.Action
	// These have a value for each action at the point being scored.
	goings, brinks, scratch, spared [plannerRows]float32
	// chances has such a row for each move.
	chances [MaxMoves][plannerRows]float32
}

type node struct {
	place uint64
	steps int
	// effort is the expected number of tries that it takes to get here.
	effort float32
	// The node's options are options[first:end]. There are none until it is expanded.
	first, end int
	// next has the node after each move, or −1.
	next         [MaxMoves]int32
	value, later float32
}

// option is an action at a node.
type option struct {
	gain, fee float32
	// onward is the chance of each move with the episode going on.
	onward [MaxMoves]float32
}

const (
	// graphRows bounds the rows that one plan puts through the network. A node takes nodeRows
	// more than it has actions, for its share of the search.
	graphRows, nodeRows = 2000, 16
	graphDepth          = 64
	// Less likely moves are not followed.
	leastChance = 0.1
	// detour is how many steps the search goes out of its way for one typical drop in margin.
	detour = 1.5
	// Each earlier try of an action divides its hazard by this much more.
	discouragement = 8
	// A few steps more than the longest path leave time to try again.
	retries = 4
)

func newGraph(p *Planner) *graph {
	return &graph{Planner: p, places: map[uint64]int{}, drawn: env.NewActions(p.spec, 1)[0]}
}

func (g *graph) plan(aim *Aim, state *env.State, _ *Memo, random *rand.Rand, action *env.Action) Prospect {
	// Later masks are unknown, so the present one stands in for them.
	g.Actions.Draw(state.Mask, plannerRows, random)
	g.aim, g.actions, g.fees = aim, g.setActions(g.Actions.Features), g.fees[:0]
	for i := range g.Actions.Len() {
		g.Actions.Choose(i, &g.drawn)
		g.fees = append(g.fees, g.fee(aim, g.drawn))
	}
	left := g.stepsLeft(state, graphDepth)
	depth := g.explore(state, left)
	for range min(left-1, depth+retries) {
		g.iterate()
	}

	chosen, highest := 0, float32(math.Inf(-1))
	for i := range g.nodes[0].end {
		if value := g.value(&g.nodes[0], &g.options[i], left == 1); value > highest {
			chosen, highest = i, value
		}
	}
	g.Actions.Choose(chosen, action)
	return Prospect{Gain: g.options[chosen].gain, Hopeless: aim.MayAbandon && highest < -aim.Toll}
}

// explore builds the graph and returns the steps to its farthest expanded node.
func (g *graph) explore(state *env.State, left int) (depth int) {
	size := g.PointSize()
	g.encodeMoves()
	clear(g.places)
	g.nodes, g.options, g.open = append(g.nodes[:0], node{}), g.options[:0], append(g.open[:0], 0)
	g.points, g.places[0] = slices.Grow(g.points[:0], size)[:size], 0
	g.Locate(g.points, state)

	marginWeight := detour / g.Units[size-1]
	urgency := func(i int) float32 { return g.nodes[i].effort + marginWeight*g.points[(i+1)*size-1] }
	for rows := 0; rows < graphRows && len(g.open) > 0; rows += g.actions.Rows + nodeRows {
		first := 0
		for i := range g.open {
			if urgency(g.open[i]) < urgency(g.open[first]) {
				first = i
			}
		}
		chosen := g.open[first]
		g.open = slices.Delete(g.open, first, first+1)
		g.expand(chosen, left)
		depth = max(depth, g.nodes[chosen].steps)
	}
	return depth
}

// encodeMoves numbers the moves so that paths to the same observation have the same sum.
func (g *graph) encodeMoves() {
	clear(g.codes[:])
	multiplier := uint64(1)
	for field := range g.spec.Observation {
		smallest := float32(math.Inf(1))
		for _, move := range g.Moves {
			if move[field] != 0 {
				smallest = min(smallest, max(move[field], -move[field]))
			}
		}
		// Twelfths keep halves, thirds and quarters of the smallest change whole.
		multiplier *= 0x9e3779b97f4a7c15
		for i, move := range g.Moves {
			g.codes[i] += multiplier * uint64(int64(math.Round(float64(12*move[field]/smallest))))
		}
	}
}

// expand gives a node its options and opens the nodes that they lead to.
func (g *graph) expand(index, left int) {
	size, moves := g.PointSize(), len(g.Moves)
	first := len(g.options)
	margins := g.score(g.points[index*size:][:size])
	options := g.options[first:]

	// Besides its riskiest action, a node needs only its surest way of making each move.
	var kept [MaxMoves + 1]option
	for move := range moves + 1 {
		chosen, highest := 0, float32(math.Inf(-1))
		for i := range options {
			merit := options[i].gain - options[i].fee
			if move < moves {
				merit += options[i].onward[move]
			}
			if merit > highest {
				chosen, highest = i, merit
			}
		}
		kept[move] = options[chosen]
	}
	if index > 0 {
		g.options = append(g.options[:first], kept[:moves+1]...)
	}
	g.nodes[index].first, g.nodes[index].end = first, len(g.options)

	for move, change := range g.Moves {
		from, chance := &g.nodes[index], kept[move].onward[move]
		place := from.place + g.codes[move]
		next, known := g.places[place]
		if !known && (chance < leastChance || from.steps+1 >= left) {
			next = -1
		}
		if from.next[move] = int32(next); known || next < 0 {
			continue
		}
		from.next[move], g.places[place], g.open = int32(len(g.nodes)), len(g.nodes), append(g.open, len(g.nodes))
		g.nodes = append(g.nodes, node{place: place, steps: from.steps + 1, effort: from.effort + 1/chance})
		for field, by := range change {
			g.points = append(g.points, g.points[index*size+field]+by)
		}
		g.points = append(g.points, margins[move])
	}
}

// iterate values every node with one step more to go.
func (g *graph) iterate() {
	for i := range g.nodes {
		n := &g.nodes[i]
		n.later = -g.aim.Toll
		for o := n.first; o < n.end; o++ {
			if value := g.value(n, &g.options[o], false); value > n.later || o == n.first && !g.aim.MayAbandon {
				n.later = value
			}
		}
	}
	for i := range g.nodes {
		g.nodes[i].value = g.nodes[i].later
	}
}

func (g *graph) value(n *node, o *option, last bool) float32 {
	value := o.gain - o.fee - g.aim.Toll
	if last {
		return value
	}
	for move, next := range n.next[:len(g.Moves)] {
		if next >= 0 {
			value += o.onward[move] * g.nodes[next].value
		} else {
			value -= o.onward[move] * g.aim.Toll
		}
	}
	return value
}
