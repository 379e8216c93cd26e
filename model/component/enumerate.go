package component

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The limit of an enumeration bounds its configurations and, in proportion, its search.
const (
	DefaultLimit = 10_000
	MaxLimit     = 1_000_000
	// workPerConfiguration is counted in visits of a component or a link, so that no result depends on the clock.
	workPerConfiguration = 5_000
)

// LimitError says that a model is too large for what was asked.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Enumeration is all that a model allows.
type Enumeration struct {
	// Configurations come smallest first, in an order that the seed does not affect.
	Configurations []Configuration
	// Dropped counts the structures whose parameters broke an invariant in all of [MaxDraws] draws.
	Dropped int
}

// Enumerate returns each structure once up to renaming, with parameter values drawn from the seed.
func (m *Model) Enumerate(ctx context.Context, seed int64, limit int) (Enumeration, error) {
	if limit < 1 || limit > MaxLimit {
		return Enumeration{}, LimitError(fmt.Sprintf("the limit must be from 1 to %d, not %d", MaxLimit, limit))
	}
	e := &enumerator{Model: m, ctx: ctx, limit: limit, found: map[string]*state{}}
	e.budget = int64(max(limit, DefaultLimit)) * workPerConfiguration
	e.count(nil, 0)
	forms := slices.SortedFunc(maps.Keys(e.found), func(a, b string) int {
		return cmp.Or(len(e.found[a].nodes)-len(e.found[b].nodes), strings.Compare(a, b))
	})
	all := Enumeration{Configurations: []Configuration{}}
	for _, form := range forms {
		if c, ok := e.parametrise(e.found[form], seed, form); ok {
			all.Configurations = append(all.Configurations, c)
		} else {
			all.Dropped++
		}
	}
	if e.err != nil {
		return Enumeration{}, e.err
	}
	return all, nil
}

// enumerator searches depth first, one decision at a time. What can follow a state depends only
// on that state up to renaming, so one that equals an earlier one is dropped with all below it.
type enumerator struct {
	*Model
	ctx    context.Context
	limit  int
	budget int64
	labels labeller
	// at is the state whose counts are being searched, and seen holds the forms met below it.
	at    *state
	seen  map[string]struct{}
	found map[string]*state
	err   error
}

// spend reports whether the search may go on after so much work.
func (e *enumerator) spend(work int) bool {
	e.budget -= int64(work)
	if e.err = cmp.Or(e.err, e.ctx.Err()); e.err == nil && e.budget < 0 {
		e.stop(fmt.Sprintf("the search outgrew its limit, with %d configurations found", len(e.found)))
	}
	return e.err == nil
}

func (e *enumerator) stop(cause string) {
	var counts []string
	for _, k := range e.kinds {
		counts = append(counts, fmt.Sprint(len(e.at.configuration().OfType(k.name)), " ", k))
	}
	e.err = cmp.Or[error](e.err, LimitError(fmt.Sprintf("%s, at %s; narrow the counts, add an invariant or raise the limit", cause, strings.Join(counts, ", "))))
}

// count decides how many components each type from the given one on has.
func (e *enumerator) count(nodes []node, from int) {
	if from == len(e.kinds) {
		e.at, e.seen = &state{nodes: slices.Clone(nodes)}, map[string]struct{}{}
		e.visit(e.at, 0)
		return
	}
	k := e.kinds[from]
	for n := k.count[0]; n <= k.count[1] && e.err == nil; n++ {
		e.count(append(nodes, slices.Repeat([]node{newNode(k)}, n)...), from+1)
	}
}

// visit goes on from a state, which is known to satisfy the invariants in the set checked.
func (e *enumerator) visit(s *state, checked uint64) {
	if !e.spend(32+4*(len(s.nodes)+len(s.edges))) || !s.mayFill() {
		return
	}
	form, order := e.labels.canonical(s, e.spend)
	if _, seen := e.seen[string(form)]; seen || e.err != nil {
		return
	}
	key := string(form)
	e.seen[key] = struct{}{}
	holds, fault := e.check(s, nil, &checked)
	if !holds {
		return
	}
	next, finished := e.decide(s)
	if e.spend(len(s.nodes) * len(s.edges) / 4); finished {
		e.err = cmp.Or(e.err, fault)
		if e.found[key] = s.renamed(order); len(e.found) > e.limit {
			e.stop(fmt.Sprintf("there are more than %d configurations", e.limit))
		}
	}
	for _, child := range next {
		e.visit(child, checked)
	}
}

// decide returns the outcomes of the next decision: a parent, else a delegation, else a binding.
func (e *enumerator) decide(s *state) (next []*state, finished bool) {
	if child := slices.IndexFunc(s.nodes, func(n node) bool { return n.parent == undecided }); child >= 0 {
		for parent := NoParent; parent < len(s.nodes); parent++ {
			if s.mayPlace(child, parent) {
				placed := s.clone()
				placed.nodes[child].parent = parent
				next = append(next, placed)
			}
		}
		return next, false
	}
	for i, n := range s.nodes {
		for _, p := range n.kind.ports {
			if n.owed&p.bit() != 0 {
				return s.linked(s.candidates(i, p, p.delegates)), false
			}
		}
	}
	return e.bind(s)
}

// bind decides on one binding. A mandatory provided interface that has one suitor left, or none, goes first.
func (e *enumerator) bind(s *state) (next []*state, finished bool) {
	if !s.mayServe() {
		return nil, false
	}
	client, out := 0, (*port)(nil)
	for i, n := range s.nodes {
		for _, p := range n.kind.ports {
			switch {
			case !p.required && n.wants(p):
				e.spend(len(s.nodes)/4 + len(s.edges))
				if suitors := s.suitors(i, p); len(suitors) < 2 {
					return s.linked(suitors), false
				}
			case p.required && n.open&p.bit() != 0 && (out == nil || e.urgency(p, n) < e.urgency(out, s.nodes[client])):
				client, out = i, p
			}
		}
	}
	if out == nil {
		return nil, true
	}
	next = s.linked(s.candidates(client, out, out.to))
	if !s.nodes[client].wants(out) {
		closed := s.clone()
		closed.nodes[client].open &^= out.bit()
		next = append(next, closed)
	}
	return next, false
}

// urgency orders the open interfaces so that few states are met: those that an invariant reads
// first, since it then prunes early; single ones before multiple; one composite at a time;
// and components that have a link before those that have none.
func (e *enumerator) urgency(p *port, n node) int {
	rank := p.id
	if p.Multiple {
		rank += len(e.ports)
	}
	if !slices.ContainsFunc(e.invariants, func(i *invariant) bool { return i.reads[p] }) {
		rank += 2 * len(e.ports)
	}
	if rank = 2 * (rank*(MaxComponents+1) - n.parent); n.used == 0 {
		rank++
	}
	return rank
}

func (s *state) candidates(from int, out *port, among []*port) (edges []edge) {
	for to := range s.nodes {
		for _, in := range among {
			if e := (edge{from, to, out, in}); s.mayLink(e) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// suitors returns up to two of the bindings that a provided interface could still get.
func (s *state) suitors(to int, in *port) (edges []edge) {
	for from, n := range s.nodes {
		for _, out := range in.from {
			if e := (edge{from, to, out, in}); len(edges) < 2 && n.kind == out.owner && s.mayLink(e) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// linked returns a state for each of the edges.
func (s *state) linked(edges []edge) []*state {
	next := make([]*state, len(edges))
	for i, e := range edges {
		next[i] = s.clone()
		next[i].link(e)
	}
	return next
}
