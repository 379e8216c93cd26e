package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// declareFeatures makes a Boolean of each feature, and rules of the tree.
func (c *compiler) declareFeatures() {
	parents := c.document.Names("features.tree")
	var names []string
	declare := func(key, name string) *variable {
		c.claim(key, name)
		names = append(names, name)
		v := c.keep(&variable{name: name, key: key, kind: boolean, role: feature, high: 1})
		selected, fixed := c.Features.Init[name]
		if c.initial[v.slot] = numeric.Truth(selected); !fixed {
			c.undecided = append(c.undecided, v)
		}
		return v
	}
	// Each feature is followed by its subtree, so that a search for variants meets related ones together.
	var descend func(parent *variable)
	descend = func(parent *variable) {
		key, written := "features.tree."+parent.name, c.Features.Tree[parent.name]
		for _, g := range []struct {
			key         string
			names       []string
			least, most int
			demand      string
		}{
			{"mandatory", written.Mandatory, len(written.Mandatory), len(written.Mandatory), "all"},
			{"optional", written.Optional, 0, len(written.Optional), "any"},
			{"one_of", written.OneOf, 1, 1, "exactly one"},
			{"any_of", written.AnyOf, 1, len(written.AnyOf), "at least one"},
		} {
			var members []*variable
			for i, name := range g.names {
				child := declare(setting.Path(key+"."+g.key, i), name)
				if c.err != nil {
					return
				}
				members = append(members, child)
				c.require(child.key, name+" needs "+parent.name, parent, []*variable{child}, int(numeric.Truth(g.key == "mandatory")), 1)
				descend(child)
			}
			if c.children[parent.name] = append(c.children[parent.name], members...); len(members) > 0 && g.least > 0 {
				text := fmt.Sprintf("%s needs %s of %s", parent.name, g.demand, strings.Join(g.names, ", "))
				c.require(key+"."+g.key, text, parent, members, g.least, g.most)
			}
			for _, member := range members {
				if g.key == "one_of" {
					c.rivals[member.name] = members
				}
			}
		}
	}
	if len(parents) > 0 {
		root := declare("features.tree."+parents[0], parents[0])
		c.rules = append(c.rules, rule{key: root.key, text: root.name + " is always selected", holds: slotValue(root.slot), reads: []*variable{root}})
		descend(root)
	}
	for _, section := range []string{"features.tree", "features.init"} {
		for _, name := range c.document.Names(section) {
			if !slices.Contains(names, name) {
				c.fail(section+"."+name, "is not in the tree under its root; %s", setting.Suggest(name, names))
			}
		}
	}
}

// require adds the rule that a selected parent has from least to most of some children, and any other has none.
func (c *compiler) require(key, text string, parent *variable, children []*variable, least, most int) {
	if len(children) == 1 && least == 1 {
		text = parent.name + " and " + children[0].name + " go together"
	}
	c.rules = append(c.rules, rule{key: key, text: text, reads: append([]*variable{parent}, children...), holds: func(v []float64) float64 {
		selected := 0
		for _, child := range children {
			selected += int(v[child.slot])
		}
		if v[parent.slot] == 0 {
			return numeric.Truth(selected == 0)
		}
		return numeric.Truth(least <= selected && selected <= most)
	}})
}

// subtree lists the slots of a feature and all below it, which from now on may vary.
func (c *compiler) subtree(v *variable) []int {
	slots := []int{v.slot}
	v.varies = true
	for _, child := range c.children[v.name] {
		slots = append(slots, c.subtree(child)...)
	}
	return slots
}

func (c *compiler) selection(key, name string, selected bool) statement {
	v := c.lookUp(key, name)
	if v == nil || v.role != feature {
		c.fail(key, "%q is not a feature", name)
		return nil
	}
	var cleared []int
	if v.varies = true; !selected {
		cleared = c.subtree(v)
	}
	for _, rival := range c.rivals[name] {
		if selected && rival != v {
			cleared = append(cleared, c.subtree(rival)...)
		}
	}
	return func(p *play) error {
		for _, slot := range cleared {
			p.slots[slot] = 0
		}
		p.slots[v.slot] = numeric.Truth(selected)
		return nil
	}
}
