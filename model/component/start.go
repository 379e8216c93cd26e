package component

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// MaxStartFields bounds the numbers that state one configuration.
const MaxStartFields = 20_000

// field is a start field: a type's count if it has no component, or else a parameter or a choice.
type field struct {
	env.StartField
	kind      *kind
	component string
	parameter string
	// choices are what the values from 1 stand for: parents if out is nil, and otherwise the other ends of a link.
	choices []end
	out     *port
}

// end names a component that may be present and, for a link, its interface.
type end struct {
	component string
	in        *port
}

func ends(k *kind, in *port) (all []end) {
	for number := 1; number <= k.count[1]; number++ {
		all = append(all, end{k.instance(number), in})
	}
	return all
}

func (m *Model) layOutFields() error {
	taken := map[string]bool{}
	for _, k := range m.kinds {
		fields := []field{{StartField: startField(strings.ToLower(k.name)+"_count", float64(k.count[0]), float64(k.count[1]), true), kind: k}}
		for _, self := range ends(k, nil) {
			if fields = append(fields, k.fieldsOf(self.component)...); len(m.fields)+len(fields) > MaxStartFields {
				return setting.Errorf(k.key(), "stating a configuration would take more than %d numbers; lower the counts", MaxStartFields)
			}
		}
		for _, f := range fields {
			if taken[f.Name] {
				return setting.Errorf(k.key(), "two start fields would be called %s; rename one of their sources", f.Name)
			}
			taken[f.Name] = true
		}
		m.fields = append(m.fields, fields...)
	}
	return nil
}

func startField(name string, low, high float64, whole bool) (f env.StartField) {
	f.Name, f.Min, f.Max, f.Whole = name, low, high, whole
	return f
}

func (k *kind) fieldsOf(component string) (fields []field) {
	choose := func(name string, out *port, choices []end) {
		if len(choices) > 0 {
			fields = append(fields, field{startField(component+"_"+name, 0, float64(len(choices)), true), k, component, "", choices, out})
		}
	}
	among := func(ports []*port) (all []end) {
		for _, in := range ports {
			all = append(all, ends(in.owner, in)...)
		}
		return all
	}
	var parents []end
	for _, parent := range k.parents {
		parents = append(parents, ends(parent, nil)...)
	}
	choose(parentField, nil, parents)
	for _, p := range k.ports {
		choose(p.name+delegateSuffix, p, among(p.delegates))
		if !p.Multiple {
			choose(p.name, p, among(p.to))
			continue
		}
		for _, to := range among(p.to) {
			choose(p.name+"_"+to.component+"_"+to.in.name, p, []end{to})
		}
	}
	for _, name := range k.parameters {
		p := k.Parameters[name]
		fields = append(fields, field{StartField: startField(component+"_"+name, p.Range[0], p.Range[1], p.Whole), kind: k, component: component, parameter: name})
	}
	return fields
}

// StartFields returns the numbers that state any configuration of the model, such as vehicle_count,
// vehicle2_parent, vehicle2_next, vehicle2_battery and platoon1_leader_delegate. A parent or the
// other end of a link is counted from 1, and 0 is none.
func (m *Model) StartFields() []env.StartField {
	fields := make([]env.StartField, len(m.fields))
	for i, f := range m.fields {
		fields[i] = f.StartField
	}
	return fields
}

// Start gives every start field its value in a configuration. Those of absent components have their least.
func (m *Model) Start(c Configuration) map[string]float64 {
	start, links := map[string]float64{}, slices.Concat(c.Bindings, c.Delegations)
	for _, f := range m.fields {
		at := c.position(f.component)
		switch {
		case f.component == "":
			start[f.Name] = float64(len(c.OfType(f.kind.name)))
		case at < 0:
			start[f.Name] = f.Min
		case f.parameter != "":
			start[f.Name] = c.Components[at].Parameters[f.parameter]
		default:
			start[f.Name] = float64(1 + slices.IndexFunc(f.choices, func(choice end) bool {
				to := c.position(choice.component)
				if f.out == nil {
					return to >= 0 && to == c.Components[at].Parent
				}
				return slices.Contains(links, Link{at, f.out.name, to, choice.in.name})
			}))
		}
	}
	return start
}

func (c Configuration) position(name string) int {
	return slices.IndexFunc(c.Components, func(component Component) bool { return component.Name == name })
}

// FromStart undoes [Model.Start], and says why if the values break the model's rules or invariants.
// A field that is left out has its least value, so the states of a smaller model fit a larger one.
func (m *Model) FromStart(start map[string]float64) (Configuration, error) {
	s, values := &state{}, make([]float64, len(m.fields))
	for i, f := range m.fields {
		value, given := start[f.Name]
		if !given {
			value = f.Min
		}
		if values[i] = value; !(value >= f.Min && value <= f.Max) || f.Whole && value != math.Trunc(value) {
			return Configuration{}, fmt.Errorf("%s cannot be %v", f.Name, value)
		}
		if f.component == "" {
			s.nodes = append(s.nodes, slices.Repeat([]node{newNode(f.kind)}, int(value))...)
		}
	}
	names := s.configuration()
	// Links need all parents, and bindings all delegations.
	for stage := range 3 {
		for i, f := range m.fields {
			at := names.position(f.component)
			if at >= 0 && len(f.choices) > 0 && f.stage() == stage && !s.choose(f, at, int(values[i]), names) {
				return Configuration{}, fmt.Errorf("%s cannot be %v in this configuration", f.Name, values[i])
			}
		}
	}
	c := s.configuration()
	for v := range c.Components {
		c.Components[v].Parameters = map[string]float64{}
	}
	for i, f := range m.fields {
		if at := c.position(f.component); at >= 0 && f.parameter != "" {
			c.Components[at].Parameters[f.parameter] = values[i]
		}
	}
	return c, m.complete(s, c)
}

func (f field) stage() int {
	switch {
	case f.out == nil:
		return 0
	case f.out.required == f.choices[0].in.required:
		return 1
	}
	return 2
}

// choose makes a field's choice, if the rules allow it.
func (s *state) choose(f field, at, value int, names Configuration) bool {
	to := NoParent
	if value > 0 {
		if to = names.position(f.choices[value-1].component); to < 0 {
			return false
		}
	}
	switch {
	case f.out == nil && s.mayPlace(at, to):
		s.nodes[at].parent = to
	case f.out == nil:
		return false
	case value > 0:
		e := edge{at, to, f.out, f.choices[value-1].in}
		if !s.mayLink(e) {
			return false
		}
		s.link(e)
	}
	return true
}

// complete says what a state, all of whose choices were allowed, still lacks.
func (m *Model) complete(s *state, c Configuration) error {
	for v, n := range s.nodes {
		name := c.Components[v].Name
		switch {
		case len(n.kind.holds) > 0 && s.childrenOf(v) < n.kind.children[0]:
			return fmt.Errorf("%s has too few children", name)
		case n.kind.Nested && n.parent < 0:
			return fmt.Errorf("%s needs a parent", name)
		}
		for _, p := range n.kind.ports {
			if n.wants(p) || n.owed&p.bit() != 0 {
				return fmt.Errorf("%s.%s lacks a binding or a delegation", name, p.name)
			}
		}
	}
	for _, i := range m.invariants {
		if holds, err := i.condition.Holds(m.view(s, c.Components, 0)); err != nil {
			return fmt.Errorf("%s: %w", i.key, err)
		} else if !holds {
			return fmt.Errorf("the configuration breaks %s", i.key)
		}
	}
	return nil
}
