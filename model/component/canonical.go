package component

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

// labeller finds a canonical form: bytes that two states share exactly if one is the other renamed.
//
// It colours nodes by their surroundings, and where that leaves ties, tries each of the tied nodes
// first. Each way ends in an order of the nodes; the form is the least of the state's spellings in
// those orders. Hashes only split colours, so a collision could cost time but never merge two states.
type labeller struct {
	*state
	spend     func(work int) bool
	arcs      [MaxComponents][]arc
	path      []uint8
	leaves    map[string]string // from a spelling to the path that first gave it
	best, now []byte
	order     colours
	links     []uint64
}

// arc is an edge or a parenthood, as one of its ends sees it.
type arc struct{ other, label uint32 }

// colours gives each node the number of nodes that come before it; tied nodes share one.
type colours [MaxComponents]uint8

// canonical returns the form, which lasts until the next call, and each node's position in it.
func (l *labeller) canonical(s *state, spend func(int) bool) ([]byte, colours) {
	l.state, l.spend, l.best, l.path = s, spend, l.best[:0], l.path[:0]
	clear(l.leaves)
	var start colours
	for i, n := range s.nodes {
		l.arcs[i] = l.arcs[i][:0]
		if start[i] = uint8(i); i > 0 && s.nodes[i-1].kind == n.kind {
			start[i] = start[i-1]
		}
	}
	join := func(from, to int, label uint32) {
		l.arcs[from] = append(l.arcs[from], arc{uint32(to), 2 * label})
		l.arcs[to] = append(l.arcs[to], arc{uint32(from), 2*label + 1})
	}
	for i, n := range s.nodes {
		if n.parent >= 0 {
			join(i, n.parent, 0)
		}
	}
	for _, e := range s.edges {
		join(e.from, e.to, e.label()+1)
	}
	l.search(start)
	return l.best, l.order
}

func (e edge) label() uint32 { return uint32(e.out.id*MaxComponents*MaxInterfaces + e.in.id) }

// marks is what a node says of itself, apart from its type and what its edges imply.
func (n node) marks() uint32 { return uint32(n.open)<<2 | uint32(min(n.parent, 0)-undecided) }

// search returns the length of the path at which searching goes on.
func (l *labeller) search(c colours) int {
	depth := len(l.path)
	if !l.refine(&c) {
		return -1
	}
	var buffer [MaxComponents]uint8
	tied := l.firstTie(&c, buffer[:0])
	switch {
	case len(tied) == 0:
		return l.leaf(&c)
	case l.twins(tied):
		for i, v := range tied {
			c[v] += uint8(i)
		}
		return l.search(c)
	}
	for _, first := range tied {
		split := c
		for _, v := range tied {
			if v != first {
				split[v]++
			}
		}
		l.path = append(l.path[:depth], first)
		if back := l.search(split); back < depth {
			return back
		}
	}
	return depth
}

func mix(x uint64) uint64 {
	x = (x ^ x>>31 + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

// refine splits colours until the nodes of each have the same colours around them.
func (l *labeller) refine(c *colours) bool {
	const nodeBits, colourShift = 6, 58
	var buffer [MaxComponents]uint64
	keys := buffer[:len(l.nodes)]
	for changed := true; changed; {
		if !l.spend(2*len(keys) + len(l.edges)) {
			return false
		}
		for v, n := range l.nodes {
			around := mix(uint64(n.marks()) << 40)
			for _, a := range l.arcs[v] {
				around += mix(uint64(a.label)<<8 | uint64(c[a.other]))
			}
			keys[v] = uint64(c[v])<<colourShift | around>>12<<nodeBits | uint64(v)
		}
		slices.Sort(keys)
		colour := uint8(0)
		changed = false
		for i, key := range keys {
			if i > 0 && key>>nodeBits != keys[i-1]>>nodeBits {
				colour = uint8(i)
			}
			v := key % MaxComponents
			changed, c[v] = changed || c[v] != colour, colour
		}
	}
	return true
}

// firstTie returns the nodes of the least colour that several share.
func (l *labeller) firstTie(c *colours, tied []uint8) []uint8 {
	var sizes colours
	for v := range l.nodes {
		sizes[c[v]]++
	}
	least := slices.IndexFunc(sizes[:len(l.nodes)], func(size uint8) bool { return size > 1 })
	for v := range l.nodes {
		if int(c[v]) == least {
			tied = append(tied, uint8(v))
		}
	}
	return tied
}

// twins reports whether the nodes have the very same neighbours, so that their order cannot matter.
func (l *labeller) twins(tied []uint8) bool {
	for _, v := range tied {
		slices.SortFunc(l.arcs[v], func(a, b arc) int { return cmp.Or(cmp.Compare(a.other, b.other), cmp.Compare(a.label, b.label)) })
		if l.nodes[v].marks() != l.nodes[tied[0]].marks() || !slices.Equal(l.arcs[v], l.arcs[tied[0]]) {
			return false
		}
	}
	return true
}

// leaf spells the state in one order. A spelling that was met before reveals a symmetry, which maps
// the whole branch since the two paths parted onto one that has been searched.
func (l *labeller) leaf(c *colours) int {
	l.spell(c)
	if earlier, met := l.leaves[string(l.now)]; met {
		shared := 0
		for earlier[shared] == l.path[shared] {
			shared++
		}
		return shared
	}
	if len(l.path) > 0 {
		if l.leaves == nil {
			l.leaves = map[string]string{}
		}
		l.leaves[string(l.now)] = string(l.path)
	}
	if len(l.best) == 0 || bytes.Compare(l.now, l.best) < 0 {
		l.best, l.order = append(l.best[:0], l.now...), *c
	}
	return len(l.path)
}

func (l *labeller) spell(c *colours) {
	var at colours
	for v := range l.nodes {
		at[c[v]] = uint8(v)
	}
	l.now, l.links = append(l.now[:0], byte(len(l.nodes))), l.links[:0]
	for _, v := range at[:len(l.nodes)] {
		n, parent := l.nodes[v], uint8(0)
		if n.parent >= 0 {
			parent = c[n.parent]
		}
		l.now = binary.AppendUvarint(append(l.now, n.kind.id, parent), uint64(n.marks()))
	}
	for _, e := range l.edges {
		l.links = append(l.links, e.key(c))
	}
	slices.Sort(l.links)
	for _, link := range l.links {
		l.now = binary.BigEndian.AppendUint32(l.now, uint32(link))
	}
}

// key packs an edge into 32 bits: 6 for each node and 10 for each interface.
func (e edge) key(c *colours) uint64 {
	return uint64(c[e.from])<<26 | uint64(c[e.to])<<20 | uint64(e.label())
}

// renamed returns the state with its nodes in the given order.
func (s *state) renamed(order colours) *state {
	r := s.clone()
	for v, n := range s.nodes {
		if n.parent >= 0 {
			n.parent = int(order[n.parent])
		}
		r.nodes[order[v]] = n
	}
	for i, e := range r.edges {
		r.edges[i].from, r.edges[i].to = int(order[e.from]), int(order[e.to])
	}
	return r
}
