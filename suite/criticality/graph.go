// Package criticality learns how much harm each mutated action of a component can do, and
// derives the tests of specified behaviour that cover the most of it.
package criticality

import (
	"slices"
	"strings"
)

// none stands for no action: a component that stands by, or a move that mutates nothing.
const none = -1

// Graph is what is known of a system: joint states, numbered from the start, and moves.
type Graph struct {
	Components []string
	Actions    []Action
	// Horizon is the most steps in a test.
	Horizon int

	// name, if set, describes a state.
	name func(state int32) string
	// moves holds each state's from first[state] on. A specified move is followed by its variants.
	moves []move
	first []int32
	// parts has, for each component and move, the component's own action.
	parts [][]int32
	// via has the last move of a shortest specified way to each state, once specified has run.
	via []int32
}

// Action is a component's own.
type Action struct {
	Name      string
	Component int
	// Fault is the kind of a mutated action, and empty for a specified one.
	Fault string
}

type move struct {
	from, to int32
	// play is the game's action, and mutated the move's mutated part.
	play, mutated int32
	risk          float64
}

func (g *Graph) states() int { return len(g.first) - 1 }

// variants returns the mutated moves of a specified one, which follow it.
func (g *Graph) variants(specified int32) []move {
	end := int(specified) + 1
	for end < len(g.moves) && g.moves[end].mutated != none {
		end++
	}
	return g.moves[specified+1 : end]
}

// decisions calls visit with each specified move of a state.
func (g *Graph) decisions(state int32, visit func(m int32)) {
	for m := g.first[state]; m < g.first[state+1]; m++ {
		if g.moves[m].mutated == none {
			visit(m)
		}
	}
}

// specified lists the moves that a system without faults can make within the horizon, nearest first.
func (g *Graph) specified() (moves []int32) {
	depth, queue := make([]int, g.states()), []int32{0}
	depth[0], g.via = 1, make([]int32, g.states())
	for i := 0; i < len(queue) && depth[queue[i]] <= g.Horizon; i++ {
		g.decisions(queue[i], func(m int32) {
			moves = append(moves, m)
			if to := g.moves[m].to; depth[to] == 0 {
				depth[to], g.via[to], queue = depth[queue[i]]+1, m, append(queue, to)
			}
		})
	}
	return moves
}

// describe names a state that specified reached, if need be by the way there.
func (g *Graph) describe(state int32, plays []string) string {
	if g.name != nil {
		return g.name(state)
	}
	if state == 0 {
		return "at the start"
	}
	var way []string
	for ; state != 0; state = g.moves[g.via[state]].from {
		way = append(way, plays[g.moves[g.via[state]].play])
	}
	slices.Reverse(way)
	return "after " + strings.Join(way, ", ")
}
