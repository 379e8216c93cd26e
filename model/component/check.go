package component

import (
	"cmp"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// ready reports whether the invariant can be tested, and for which nodes it must wait because their bindings may change.
func (i *invariant) ready(s *state, hasParameters bool) (ready bool, waiting uint64) {
	for v, n := range s.nodes {
		if i.readsParents && n.parent == undecided || i.readsDelegations && n.owed != 0 {
			return false, 0
		}
		for _, p := range n.kind.ports {
			if p.required && n.open&p.bit() != 0 && i.reads[p] {
				waiting |= 1 << v
			}
		}
	}
	return (hasParameters || !i.readsParameters) && (waiting == 0 || i.each != ""), waiting
}

// check tests the invariants that have become decided, and adds those that hold to the set. One that
// cannot be evaluated is a fault only if the state turns out to be valid otherwise.
func (e *enumerator) check(s *state, components []Component, checked *uint64) (holds bool, fault error) {
	for at, i := range e.invariants {
		if *checked>>at&1 != 0 {
			continue
		}
		ready, waiting := i.ready(s, components != nil)
		if !ready {
			continue
		}
		work := 4
		for range i.loops {
			work *= len(s.nodes)
		}
		if !e.spend(work + 40*len(s.nodes)) {
			return false, nil
		}
		switch holds, err := i.condition.Holds(e.view(s, components, waiting)); {
		case err != nil:
			fault = cmp.Or(fault, e.locate(setting.Errorf(i.key, "%v; an unbound interface or a missing parent is nil, so test for that first", err)))
		case !holds:
			return false, nil
		case waiting == 0:
			*checked |= 1 << at
		}
	}
	return true, fault
}

// view gives each type's name the list of its components, less the unlisted. They are maps that refer to each other.
func (m *Model) view(s *state, components []Component, unlisted uint64) map[string]any {
	types, views := map[string]any{}, make([]map[string]any, len(s.nodes))
	add := func(to map[string]any, name string, value any) {
		if list, ok := to[name].([]any); ok {
			list = append(list, value)
			value = list
		}
		to[name] = value
	}
	for _, k := range m.kinds {
		types[k.name] = []any{}
	}
	for v, n := range s.nodes {
		// The position, which no invariant can read, keeps two components from being equal.
		views[v] = map[string]any{"": v, typeField: n.kind.name, childrenField: []any{}}
		if unlisted>>v&1 == 0 {
			add(types, n.kind.name, views[v])
		}
		for _, p := range n.kind.ports {
			if p.Multiple {
				views[v][p.name] = []any{}
			}
		}
	}
	for v, c := range components {
		for name, value := range c.Parameters {
			if views[v][name] = value; s.nodes[v].kind.Parameters[name].Whole {
				views[v][name] = int(value)
			}
		}
	}
	for v, n := range s.nodes {
		if n.parent >= 0 {
			views[v][parentField] = views[n.parent]
			add(views[n.parent], childrenField, views[v])
		}
	}
	for _, e := range s.edges {
		if e.isBinding() {
			add(views[e.from], e.out.name, views[e.to])
			add(views[e.to], e.in.name, views[e.from])
		} else {
			views[e.from][e.out.name+delegateSuffix] = views[e.to]
		}
	}
	return types
}
