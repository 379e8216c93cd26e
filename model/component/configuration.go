package component

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// NoParent is the parent of a component at the top level.
const NoParent = -1

// Configuration is one state of a system's architecture. Its numbers are positions in Components.
type Configuration struct {
	// Components are sorted by the names of their types.
	Components []Component `json:"components"`
	// Bindings lead from a required interface to a provided one.
	Bindings []Link `json:"bindings"`
	// Delegations lead from a composite's interface to a child's.
	Delegations []Link `json:"delegations"`
}

// Component is one instance of a type.
type Component struct {
	Name       string             `json:"name"` // such as vehicle2: those of a type count from 1
	Type       string             `json:"type"`
	Parent     int                `json:"parent"`
	Parameters map[string]float64 `json:"parameters,omitempty"`
}

// Link joins the interfaces of two components.
type Link struct {
	From          int    `json:"from"`
	FromInterface string `json:"from_interface"`
	To            int    `json:"to"`
	ToInterface   string `json:"to_interface"`
}

// OfType returns the positions of a type's components.
func (c Configuration) OfType(name string) []int {
	var found []int
	for i, component := range c.Components {
		if component.Type == name {
			found = append(found, i)
		}
	}
	return found
}

// Bound returns the components that a required interface is bound to.
func (c Configuration) Bound(component int, name string) []int {
	return targets(c.Bindings, component, name)
}

// Delegate returns the child that a composite's interface goes to, or else -1.
func (c Configuration) Delegate(component int, name string) int {
	return append(targets(c.Delegations, component, name), -1)[0]
}

func targets(links []Link, component int, name string) []int {
	var found []int
	for _, link := range links {
		if link.From == component && link.FromInterface == name {
			found = append(found, link.To)
		}
	}
	return found
}

// String gives each component a line, with children indented under their parent.
func (c Configuration) String() string {
	var text strings.Builder
	c.write(&text, NoParent, "")
	return text.String()
}

func (c Configuration) write(text *strings.Builder, parent int, indent string) {
	for i, component := range c.Components {
		if component.Parent != parent {
			continue
		}
		text.WriteString(indent + component.Name)
		for _, name := range slices.Sorted(maps.Keys(component.Parameters)) {
			fmt.Fprintf(text, "  %s %.6g", name, component.Parameters[name])
		}
		for sort, links := range [][]Link{c.Delegations, c.Bindings} {
			for _, link := range links {
				if link.From == i {
					fmt.Fprintf(text, "  %s %s %s.%s", link.FromInterface, []string{"=", "->"}[sort], c.Components[link.To].Name, link.ToInterface)
				}
			}
		}
		text.WriteString("\n")
		c.write(text, i, indent+"  ")
	}
}

// instance names the component of a type that has the number, counted from 1.
func (k *kind) instance(number int) string {
	name := strings.ToLower(k.name)
	if last := name[len(name)-1]; last >= '0' && last <= '9' {
		name += "_"
	}
	return fmt.Sprint(name, number)
}

// configuration spells out a finished state, whose nodes are sorted by type.
func (s *state) configuration() Configuration {
	c, number := Configuration{Components: []Component{}, Bindings: []Link{}, Delegations: []Link{}}, 0
	for i, n := range s.nodes {
		if number++; i > 0 && s.nodes[i-1].kind != n.kind {
			number = 1
		}
		c.Components = append(c.Components, Component{Name: n.kind.instance(number), Type: n.kind.name, Parent: n.parent})
	}
	byEnds := func(a, b edge) int { return cmp.Or(a.from-b.from, a.out.id-b.out.id, a.to-b.to, a.in.id-b.in.id) }
	for _, e := range slices.SortedFunc(slices.Values(s.edges), byEnds) {
		link := Link{e.from, e.out.name, e.to, e.in.name}
		if e.isBinding() {
			c.Bindings = append(c.Bindings, link)
		} else {
			c.Delegations = append(c.Delegations, link)
		}
	}
	return c
}
