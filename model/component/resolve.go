package component

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// resolve looks up a list of names among the known items, which what describes.
func resolve[T fmt.Stringer](key string, names []string, known []T, what string) (found []T, err error) {
	positions, err := setting.FindAll(key, what, names, namesOf(known))
	for _, at := range positions {
		found = append(found, known[at])
	}
	return found, err
}

func (m *Model) resolveParents(k *kind) (err error) {
	k.parents, err = resolve(k.key()+".parents", k.Parents, m.kinds, "a type")
	for _, parent := range k.parents {
		parent.holds = append(parent.holds, k)
	}
	return err
}

func (m *Model) resolvePorts(k *kind) (err error) {
	provided := slices.DeleteFunc(slices.Clone(m.ports), func(p *port) bool { return p.required })
	for _, p := range k.ports {
		switch {
		case !p.required && len(p.To) > 0:
			return setting.Errorf(p.key()+".to", "belongs to a required interface, which binds to a provided one")
		case len(k.holds) == 0 && len(p.Delegates) > 0:
			return setting.Errorf(p.key()+".delegates", "needs children, but no type has %s among its parents", k)
		case len(k.holds) > 0 && len(p.Delegates) == 0:
			return setting.Errorf(p.key(), "needs delegates: each interface of a composite goes to one of a %s", join(k.holds))
		}
		if p.to, err = resolve(p.key()+".to", p.To, provided, "a provided interface, written Type.interface"); err != nil {
			return err
		}
		for _, server := range p.to {
			server.from = append(server.from, p)
		}
		inner := slices.DeleteFunc(slices.Clone(m.ports), func(q *port) bool {
			return q.required != p.required || !slices.Contains(k.holds, q.owner)
		})
		if p.delegates, err = resolve(p.key()+".delegates", p.Delegates, inner, "a child's interface of the same direction, written Type.interface"); err != nil {
			return err
		}
	}
	return nil
}

func checkNesting(k *kind) error {
	switch {
	case k.Nested && len(k.parents) == 0:
		return setting.Errorf(k.key()+".nested", "needs parents to be nested in")
	case k.Children != nil && len(k.holds) == 0:
		return setting.Errorf(k.key()+".children", "no type has %s among its parents", k)
	}
	for _, p := range k.ports {
		delegated := slices.ContainsFunc(k.parents, func(parent *kind) bool {
			return slices.ContainsFunc(parent.ports, func(outer *port) bool { return slices.Contains(outer.delegates, p) })
		})
		switch {
		case delegated:
		case p.required && len(p.to) == 0:
			return setting.Errorf(p.key(), "needs to: the provided interfaces that it may bind to")
		case !p.required && p.Mandatory && len(p.from) == 0:
			return setting.Errorf(p.key(), "is mandatory, but nothing binds or delegates to %s", p)
		}
	}
	return nil
}

func checkParameters(k *kind) error {
	var err error
	for _, name := range k.parameters {
		switch p, key := k.Parameters[name], k.key()+".parameters."+name; {
		case p.Range == nil:
			err = cmp.Or(err, setting.Errorf(key, "needs a range, as in range: [0, 100]"))
		case p.Whole && (p.Range[0] != math.Trunc(p.Range[0]) || p.Range[1] != math.Trunc(p.Range[1])):
			err = cmp.Or(err, setting.Errorf(key+".range", "needs whole numbers, as the parameter is whole"))
		default:
			err = cmp.Or(err, setting.Ordered(key+".range", *p.Range))
		}
	}
	return err
}
