package component

import (
	"maps"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/expression"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// MaxInvariants is how many a model may have.
const MaxInvariants = 64

// The fields that every component shows to an invariant.
const (
	typeField     = "kind"
	parentField   = "parent"
	childrenField = "children"
	// delegateSuffix, after a composite's interface, names the child that it goes to.
	delegateSuffix = "_delegate"
)

// invariant knows what it reads, so that it can be checked as soon as that is decided.
type invariant struct {
	key       string
	condition *expression.Condition
	// reads holds the required interfaces whose bindings matter.
	reads            map[*port]bool
	readsParents     bool
	readsParameters  bool
	readsDelegations bool
	// each is the type that the invariant goes through, if it judges each component by its own choices alone.
	each  string
	loops int
}

func (m *Model) addInvariant(key, source string) error {
	if len(m.invariants) == MaxInvariants {
		return setting.Errorf(key, "a model may have at most %d invariants", MaxInvariants)
	}
	i := &invariant{key: key, reads: map[*port]bool{}}
	names := scope{}
	for _, k := range m.kinds {
		names[k.name] = shape{[]*kind{k}, true}
	}
	tree, err := expression.Parse(source)
	if err == nil {
		_, err = i.trace(tree, names, 0)
	}
	if err == nil {
		i.condition, err = expression.Compile(source, m.view(&state{}, nil, 0))
	}
	if err != nil {
		return setting.Errorf(key, "%v", err)
	}
	readsClients := slices.ContainsFunc(m.ports, func(p *port) bool { return i.reads[p] && !p.required })
	if tree.Kind == expression.Call && tree.Text == "all" && tree.Children[0].Kind == expression.Name && !readsClients && isLocal(tree.Children[1]) {
		i.each = tree.Children[0].Text
	}
	m.invariants = append(m.invariants, i)
	return nil
}

// isLocal reports whether the parts of an expression read nothing but fields of #.
func isLocal(n *expression.Node) bool {
	return !slices.ContainsFunc(n.Children, func(part *expression.Node) bool {
		return part.Kind == expression.Name || part.Kind == expression.Loop ||
			part.Kind == expression.Member && part.Children[0].Kind != expression.Item || !isLocal(part)
	})
}

// shape says which types of component a value may be, or be a list of. Other values have none.
type shape struct {
	kinds []*kind
	list  bool
}

// scope gives the shapes of names, and of # inside a loop.
type scope map[string]shape

func (s scope) with(name string, value shape) scope {
	inner := maps.Clone(s)
	inner[name] = value
	return inner
}

// trace notes what an expression reads, and refuses fields that its components lack.
func (i *invariant) trace(n *expression.Node, names scope, loops int) (shape, error) {
	switch n.Kind {
	case expression.Item:
		return names["#"], nil
	case expression.Name:
		path := strings.Split(n.Text, ".")
		value, known := names[path[0]]
		if !known {
			return value, n.Errorf("%q is not a type; %s", path[0], setting.Suggest(path[0], slices.Sorted(maps.Keys(names))))
		}
		return i.follow(n, value, path[1:]...)
	default:
	}
	shapes := make([]shape, len(n.Children))
	for at, child := range n.Children {
		inner, depth := names, loops
		switch {
		case child.Kind == expression.Loop:
			inner, depth = names.with("#", shape{kinds: shapes[0].kinds}), loops+1
			i.loops = max(i.loops, depth)
		case n.Kind == expression.Let && at == 1:
			inner = names.with(n.Text, shapes[0])
		}
		var err error
		if shapes[at], err = i.trace(child, inner, depth); err != nil {
			return shape{}, err
		}
	}
	switch {
	case n.Kind == expression.Member && n.Children[1].Kind != expression.String:
		return shape{}, n.Errorf("components have no order, so none can be picked by position; use all, any or count")
	case n.Kind == expression.Member:
		return i.follow(n.Children[1], shapes[0], n.Children[1].Text)
	case n.Kind == expression.Let:
		return shapes[1], nil
	case n.Kind == expression.Call && n.Text == "filter":
		return shapes[0], nil
	case n.Kind == expression.Call && n.Text != "map":
		return shape{}, nil
	}
	if n.Kind == expression.Call {
		shapes = shapes[min(1, len(shapes)):]
	}
	either := shape{list: n.Kind == expression.List || n.Kind == expression.Call}
	for _, s := range shapes {
		either.kinds, either.list = union(either.kinds, s.kinds...), either.list || s.list
	}
	return either, nil
}

func union(kinds []*kind, more ...*kind) []*kind {
	for _, k := range more {
		if !slices.Contains(kinds, k) {
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// follow returns the shape at the end of a path of fields.
func (i *invariant) follow(at *expression.Node, from shape, path ...string) (shape, error) {
	if len(path) == 0 {
		return from, nil
	}
	name := path[0]
	if from.list || len(from.kinds) == 0 {
		return from, at.Errorf("only a single component has a field such as %q; go through a list with all, any or count", name)
	}
	var to shape
	known := []string{typeField, parentField, childrenField}
	for _, k := range from.kinds {
		known = append(known, k.parameters...)
		i.readsParameters = i.readsParameters || slices.Contains(k.parameters, name)
		switch name {
		case parentField:
			to.kinds, i.readsParents = union(to.kinds, k.parents...), true
		case childrenField:
			to.kinds, to.list, i.readsParents = union(to.kinds, k.holds...), true, true
		}
		for _, p := range k.ports {
			for _, inner := range p.delegates {
				if known = append(known, p.name+delegateSuffix); name == p.name+delegateSuffix {
					to.kinds, i.readsDelegations = union(to.kinds, inner.owner), true
				}
			}
			if known = append(known, p.name); p.name != name {
				continue
			}
			to.list, i.reads[p] = p.Multiple, true
			for _, other := range slices.Concat(p.to, p.from) {
				to.kinds = union(to.kinds, other.owner)
			}
			for _, client := range p.from {
				i.reads[client] = true
			}
		}
	}
	if !slices.Contains(known, name) {
		return to, at.Errorf("a %s has no field %q; %s", join(from.kinds), name, setting.Suggest(name, slices.Compact(slices.Sorted(slices.Values(known)))))
	}
	return i.follow(at, to, path[1:]...)
}
