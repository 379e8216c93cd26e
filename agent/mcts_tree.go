package agent

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// root is the first node. Being nobody's child or sibling, it also ends those lists.
const root int32 = 0

type tree struct {
	Nodes []node
	// Actions has a row of Width numbers for each node, as in a trace.
	Actions []float32
	Width   int
	// Values has the start values that go with each seed, if any do.
	Values map[int64]map[string]float64
}

// node is a moment: a seed's start, or where an action held for Steps steps leads from Parent.
type node struct {
	Parent, Child, Sibling, Children int32
	Seed                             int64
	Steps, Bookmark                  int32
	// Own is the outcome of those steps. Found is the part of its reward that failures paid.
	Own   outcome
	Found float64

	// Visits counts the episodes sent here and Returns those that have ended. Total sums
	// their outcomes from Parent on, and Best is the best of them.
	Visits, Returns int32
	Total, Best     outcome
	// Full nodes have tried every legal action. Below Closed ones nothing is left to try.
	Full, Closed bool
}

// plant gives a child of the root its start.
func (t *tree) plant(index int32, start env.Start) {
	if t.Nodes[index].Seed = start.Seed; start.Values == nil {
		return
	}
	if t.Values == nil {
		t.Values = map[int64]map[string]float64{}
	}
	t.Values[start.Seed] = start.Values
}

func (t *tree) clear() {
	t.Values = nil
	t.Nodes, t.Actions = append(t.Nodes[:0], node{}), slices.Grow(t.Actions[:0], t.Width)[:t.Width]
}

func (t *tree) action(index int32) []float32 { return t.Actions[int(index)*t.Width:][:t.Width] }

// add returns a new child, whose action is for the caller to set.
func (t *tree) add(parent int32) int32 {
	index, above := int32(len(t.Nodes)), &t.Nodes[parent]
	child := node{Parent: parent, Sibling: above.Child, Seed: above.Seed, Own: noOutcome, Visits: 1}
	above.Child, above.Children = index, above.Children+1
	t.Nodes, t.Actions = append(t.Nodes, child), append(t.Actions, t.action(root)...)
	return index
}

// close rules out a node, and each ancestor that this leaves nothing to try in.
func (t *tree) close(index int32) {
	for index != root {
		t.Nodes[index].Closed = true
		if index = t.Nodes[index].Parent; !t.Nodes[index].Full {
			return
		}
		for child := t.Nodes[index].Child; child != root; child = t.Nodes[child].Sibling {
			if !t.Nodes[child].Closed {
				return
			}
		}
	}
}

// trace writes over dst the action of each step on the way to a node.
func (t *tree) trace(dst []float32, index int32) []float32 {
	// The way is walked from its end, so each row goes in reversed and the last reversal rights all.
	for dst = dst[:0]; index != root; index = t.Nodes[index].Parent {
		for range t.Nodes[index].Steps {
			dst = append(dst, t.action(index)...)
			slices.Reverse(dst[len(dst)-t.Width:])
		}
	}
	slices.Reverse(dst)
	return dst
}

// descend follows the most promising children to a node that is due another.
func (m *MCTS) descend() int32 {
	for index, widening := root, m.config.StartWidening; ; widening = m.config.Widening {
		at := &m.Tree.Nodes[index]
		at.Visits++
		if !at.Full && float64(at.Children+1) <= math.Pow(float64(at.Visits), widening) {
			return index
		}
		child := m.mostPromising(at)
		if child == root {
			return index
		}
		index = child
	}
}

// mostPromising picks a child by its upper confidence bound, or returns root if none is open.
func (m *MCTS) mostPromising(parent *node) int32 {
	chosen, highest, logVisits := root, math.Inf(-1), math.Log(float64(parent.Visits))
	for index := parent.Child; index != root; index = m.Tree.Nodes[index].Sibling {
		child := &m.Tree.Nodes[index]
		if child.Closed || child.Returns == 0 {
			continue
		}
		mean := m.score(child.Total) / float64(child.Returns)
		bound := mean + m.config.Greed*(m.score(child.Best)-mean) + m.config.Optimism*math.Sqrt(logVisits/float64(child.Visits))
		if bound > highest {
			chosen, highest = index, bound
		}
	}
	return chosen
}

// grow gives a node a child with an action that it has not tried, if there is one.
func (m *MCTS) grow(parent int32, state *env.State, scratch *env.Action) int32 {
	t := &m.Tree
	from, finite := t.Nodes[parent], m.spec.Actions.Finite()
	repeat := from.Parent != root && m.Random.Float64() < m.config.Repeat
	m.untried = append(m.untried[:0], state.Mask...)
	for child := from.Child; child != root; child = t.Nodes[child].Sibling {
		repeat = repeat && !slices.Equal(t.action(child), t.action(parent))
		if finite {
			m.untried[int(t.action(child)[0])] = false
		}
	}
	child := t.add(parent)
	switch {
	case repeat && (!finite || m.untried[int(t.action(parent)[0])]):
		copy(t.action(child), t.action(parent))
	case !finite:
		m.candidates.Draw(nil, 1, m.Random.Rand)
		copy(t.action(child), m.candidates.Features)
	default:
		if !slices.Contains(m.untried, true) {
			copy(m.untried, state.Mask)
		}
		m.spec.Actions.Sample(m.untried, m.Random.Rand, scratch)
		t.action(child)[0] = float32(scratch.Index)
	}
	if finite {
		m.untried[int(t.action(child)[0])] = false
		t.Nodes[parent].Full = !slices.Contains(m.untried, true)
	}
	return child
}

// backUp credits each node on the way to a leaf with the outcome from there on, and returns
// the whole episode's. Bonus is the worth of the failures that were new.
func (m *MCTS) backUp(leaf int32, bonus float64) outcome {
	novelty, rest, found := m.objective.NoveltyOr(1), noOutcome, 0.0
	m.Tree.close(leaf)
	for index := leaf; index != root; index = m.Tree.Nodes[index].Parent {
		at := &m.Tree.Nodes[index]
		rest, found = at.Own.then(rest), found+at.Found
		// What the same steps would be worth again. A known failure must not draw the
		// search by its margin either, so it counts as an ordinary episode's.
		again := outcome{rest.Reward - novelty*found, rest.LowestMargin}
		if found > 0 && !m.objective.aside(rest.LowestMargin) {
			again.LowestMargin += novelty * max(m.margins.Mean[0]-rest.LowestMargin, 0)
		}
		if at.Returns == 0 || m.score(again) > m.score(at.Best) {
			at.Best = again
		}
		at.Total.Reward += again.Reward + novelty*min(bonus, found)
		at.Total.LowestMargin += again.LowestMargin
		at.Returns++
	}
	return rest
}
