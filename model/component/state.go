package component

import (
	"math/bits"
	"slices"
)

// undecided is the parent of a node that has not been placed.
const undecided = -2

// state is a configuration in the making. Its nodes are sorted by type.
type state struct {
	nodes []node
	edges []edge
}

// node is a component. Its sets of interfaces have a bit for each of its kind's ports.
type node struct {
	kind   *kind
	parent int
	// open interfaces may still get a binding: required ones that are not closed, and provided ones that are not full.
	open uint16
	// used interfaces have a binding, or their parent delegates to them.
	used uint16
	// owed interfaces have yet to be delegated.
	owed uint16
}

// edge is a binding or a delegation.
type edge struct {
	from, to int
	out, in  *port
}

func (e edge) isBinding() bool { return e.out.required && !e.in.required }

func (p *port) bit() uint16 { return 1 << (p.id - p.owner.ports[0].id) }

func newNode(k *kind) node {
	n := node{kind: k, parent: undecided, open: uint16(1<<len(k.ports) - 1)}
	if !k.Nested && !slices.ContainsFunc(k.parents, func(parent *kind) bool { return parent.count[1] > 0 }) {
		n.parent = NoParent
	}
	if len(k.holds) > 0 {
		n.owed = n.open
	}
	return n
}

func (s *state) clone() *state {
	return &state{slices.Clone(s.nodes), append(make([]edge, 0, len(s.edges)+1), s.edges...)}
}

func (s *state) childrenOf(parent int) (count int) {
	for _, n := range s.nodes {
		if n.parent == parent {
			count++
		}
	}
	return count
}

func (s *state) mayPlace(child, parent int) bool {
	k := s.nodes[child].kind
	if parent == NoParent {
		return !k.Nested
	}
	for above := parent; above >= 0; above = s.nodes[above].parent {
		if above == child {
			return false
		}
	}
	outer := s.nodes[parent].kind
	return slices.Contains(k.parents, outer) && s.childrenOf(parent) < outer.children[1]
}

// mayLink reports whether the edge, whose interfaces suit each other, keeps to the rules.
func (s *state) mayLink(e edge) bool {
	from, to := s.nodes[e.from], s.nodes[e.to]
	switch {
	case to.kind != e.in.owner || to.open&e.in.bit() == 0:
		return false
	case !e.isBinding():
		return to.parent == e.from
	}
	return from.parent == to.parent && from.open&e.out.bit() != 0 && !slices.Contains(s.edges, e) && !s.reaches(e.to, e.from)
}

// reaches reports whether bindings lead from one node to another, or the two are the same.
func (s *state) reaches(from, to int) bool {
	reached := uint64(1) << from
	for before := uint64(0); before != reached; {
		before = reached
		for _, e := range s.edges {
			if reached>>e.from&1 != 0 && e.isBinding() {
				reached |= 1 << e.to
			}
		}
	}
	return reached>>to&1 != 0
}

func (s *state) link(e edge) {
	s.edges = append(s.edges, e)
	from, to := &s.nodes[e.from], &s.nodes[e.to]
	to.used |= e.in.bit()
	if !e.isBinding() || !e.in.Multiple {
		to.open &^= e.in.bit()
	}
	if !e.isBinding() {
		from.owed &^= e.out.bit()
		return
	}
	from.used |= e.out.bit()
	if !e.out.Multiple {
		from.open &^= e.out.bit()
	}
}

// wants reports whether a node's interface is mandatory and has nothing yet.
func (n node) wants(p *port) bool { return p.Mandatory && n.used&p.bit() == 0 }

// mayFill reports whether enough nodes are left to give each composite its fewest children.
func (s *state) mayFill() bool {
	missing := 0
	for i, n := range s.nodes {
		if len(n.kind.holds) > 0 {
			missing += max(0, n.kind.children[0]-s.childrenOf(i))
		}
	}
	return missing <= s.childrenOf(undecided)
}

// mayServe reports whether the mandatory provided interfaces can still be bound without a cycle. For
// that, the nodes need an order in which each follows its clients, and a possible client of each such interface.
func (s *state) mayServe() bool {
	var clients [MaxComponents]uint64
	for _, e := range s.edges {
		if e.isBinding() {
			clients[e.to] |= 1 << e.from
		}
	}
	var ordered uint64
	lacksSuitor := func(n node, in *port) bool {
		for from, other := range s.nodes {
			if ordered>>from&1 != 0 && other.parent == n.parent &&
				slices.ContainsFunc(in.from, func(out *port) bool { return out.owner == other.kind && other.open&out.bit() != 0 }) {
				return false
			}
		}
		return true
	}
	for before := ^ordered; before != ordered; {
		before = ordered
		for v, n := range s.nodes {
			if ordered>>v&1 == 0 && clients[v]&^ordered == 0 &&
				!slices.ContainsFunc(n.kind.ports, func(p *port) bool { return !p.required && n.wants(p) && lacksSuitor(n, p) }) {
				ordered |= 1 << v
			}
		}
	}
	return bits.OnesCount64(ordered) == len(s.nodes)
}
