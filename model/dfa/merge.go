package dfa

import "slices"

const (
	// roundWork is what a round may spend on looking at further candidates. A small sample gets
	// all of them compared; in a large one the busiest few have evidence enough.
	roundWork = 200_000
	// thriftAfter is the work after which each round looks at only the busiest candidate.
	thriftAfter = 60_000_000
)

// merger is the red-blue algorithm. States are the red nodes, which are settled; their other
// successors are the blue candidates, each the root of a tree.
type merger struct {
	*effort
	tree    prefixTree
	symbols int
	// states lists the red nodes. While one is red its child is the complement of one more than
	// its position, and its successors are that row of next.
	states []int32
	next   []int32
	// refuted has, for an index of next, the states that its candidate has clashed with. Merges
	// only add constraints, so a clash is final.
	refuted    map[int][]bool
	candidates []int

	evidence int
	// undo holds what a trial has overwritten.
	undo  []overwritten
	trial bool
}

type overwritten struct {
	at  *int32
	was int32
}

type proposal struct {
	edge, state, evidence int
}

func merge(sample *Sample, tree prefixTree, e *effort) (*Automaton, error) {
	m := &merger{effort: e, tree: tree, symbols: len(sample.Symbols), refuted: map[int][]bool{}}
	m.promote(0)
	for m.findCandidates() {
		best := m.choose()
		if best.evidence > 0 {
			m.join(best.edge, best.state)
		} else {
			m.promote(m.next[best.edge])
		}
		delete(m.refuted, best.edge)
		if err := m.check(len(m.states)); err != nil {
			return nil, err
		}
	}
	verdict := func(state int32) Verdict { return tree[state].verdict }
	return assemble(sample, verdict, m.successor), nil
}

func (m *merger) isState(n int32) bool { return m.tree[n].child < None }

func (m *merger) edge(state, symbol int32) *int32 {
	return &m.next[int(^m.tree[state].child-1)*m.symbols+int(symbol)]
}

func (m *merger) successor(n, symbol int32) int32 {
	if m.isState(n) {
		return *m.edge(n, symbol)
	}
	return m.tree.find(n, symbol)
}

func (m *merger) promote(n int32) {
	child := m.tree[n].child
	m.states, m.next = append(m.states, n), append(m.next, slices.Repeat([]int32{None}, m.symbols)...)
	m.tree[n].child = ^int32(len(m.states))
	for ; child != None; child = m.tree[child].sibling {
		*m.edge(n, m.tree[child].symbol) = child
	}
}

func (m *merger) findCandidates() bool {
	m.candidates = m.candidates[:0]
	for edge, n := range m.next {
		if n != None && !m.isState(n) {
			m.candidates = append(m.candidates, edge)
		}
	}
	m.work += int64(len(m.next))
	return len(m.candidates) > 0
}

func (m *merger) takeBusiest() int {
	busiest := 0
	for i, edge := range m.candidates {
		if m.tree[m.next[edge]].weight > m.tree[m.next[m.candidates[busiest]]].weight {
			busiest = i
		}
	}
	edge := m.candidates[busiest]
	m.candidates = slices.Delete(m.candidates, busiest, busiest+1)
	m.work += int64(len(m.candidates))
	return edge
}

// choose returns the merge with the most evidence. A proposal without any is to become a state:
// the first candidate that fits no state, or else the busiest.
func (m *merger) choose() proposal {
	best, began := proposal{evidence: None}, m.work
	for more := true; more; more = len(m.candidates) > 0 && m.work < min(began+roundWork, thriftAfter) {
		own := m.bestFor(m.takeBusiest())
		if own.evidence == None {
			return own
		}
		if own.evidence > best.evidence {
			best = own
		}
	}
	return best
}

func (m *merger) bestFor(edge int) proposal {
	best, refuted := proposal{edge: edge, evidence: None}, m.refuted[edge]
	refuted = append(refuted, make([]bool, len(m.states)-len(refuted))...)
	m.refuted[edge], m.trial = refuted, true
	for state := range m.states {
		if refuted[state] {
			continue
		}
		if refuted[state] = !m.join(edge, state); !refuted[state] && m.evidence > best.evidence {
			best.state, best.evidence = state, m.evidence
		}
		for _, change := range slices.Backward(m.undo) {
			*change.at = change.was
		}
		m.undo = m.undo[:0]
	}
	m.trial = false
	return best
}

// join points an edge at a state, and folds the tree that it led to into the automaton.
func (m *merger) join(edge, state int) bool {
	candidate := m.next[edge]
	m.evidence = 0
	m.set(&m.next[edge], m.states[state])
	return m.fold(m.states[state], candidate)
}

func (m *merger) set(at *int32, value int32) {
	if m.trial {
		m.undo = append(m.undo, overwritten{at, *at})
	}
	*at = value
}

// fold counts the verdicts that coincide as evidence, and stops at the first two that clash.
func (m *merger) fold(into, from int32) bool {
	m.work++
	target, source := &m.tree[into], &m.tree[from]
	switch {
	case source.verdict == Unknown:
	case target.verdict == Unknown:
		m.set((*int32)(&target.verdict), int32(source.verdict))
	case target.verdict == source.verdict:
		m.evidence++
	default:
		return false
	}
	if !m.trial {
		target.weight += source.weight
	}
	for child := source.child; child != None; {
		symbol, sibling := m.tree[child].symbol, m.tree[child].sibling
		switch twin := m.successor(into, symbol); {
		case twin != None:
			if !m.fold(twin, child) {
				return false
			}
		case m.isState(into):
			m.set(m.edge(into, symbol), child)
		default:
			m.set(&m.tree[child].sibling, target.child)
			m.set(&target.child, child)
		}
		child = sibling
	}
	return true
}
