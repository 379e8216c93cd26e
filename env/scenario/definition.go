package scenario

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/expression"
)

// definition is a named expression or a handler.
type definition struct {
	name, key string
	params    []string
	tree      *expression.Node
	body      []string
	emits     []string
	called    bool
	sets      []*variable
}

var heading = regexp.MustCompile(`^(` + namePattern + `)\s*(?:\((.*)\))?$`)

// define reads a key such as "near(a, b)".
func (c *compiler) define(section, written string) *definition {
	d := &definition{name: written, key: section + "." + written}
	parts := heading.FindStringSubmatch(written)
	if parts == nil {
		c.fail(d.key, "needs the form name or name(a, b)")
		return d
	}
	d.name = parts[1]
	for _, param := range strings.FieldsFunc(parts[2], func(r rune) bool { return r == ',' || r == ' ' }) {
		if !plainName.MatchString(param) || slices.Contains(reserved, param) || slices.Contains(d.params, param) {
			c.fail(d.key, "%q cannot name a parameter", param)
		}
		d.params = append(d.params, param)
	}
	return d
}

func (c *compiler) declareDefs() {
	for _, written := range c.document.Names("defs") {
		d := c.define("defs", written)
		c.claim(d.key, d.name)
		d.tree, c.defs[d.name] = c.parse(d.key, c.Defs[written]), d
	}
}

// checkDefs finds the mistakes of definitions that nothing uses. One with parameters is checked at each use.
func (c *compiler) checkDefs() {
	for _, name := range c.document.Names("defs") {
		if d := c.defs[name]; d != nil {
			c.expand(&scope{key: d.key, inHandler: true, inReward: true}, d, nil)
		}
	}
}

// expand writes a definition out in place.
func (c *compiler) expand(s *scope, d *definition, args []*expression.Node) term {
	switch {
	case slices.Contains(s.within, d.name):
		return c.refuse(s, "%s uses itself: %s", d.name, strings.Join(append(s.within, d.name), " -> "))
	case len(args) != len(d.params):
		return c.refuse(s, "%s takes %d arguments, not %d", d.name, len(d.params), len(args))
	}
	bound := map[string]term{}
	for i, arg := range args {
		bound[d.params[i]] = c.term(s, arg)
	}
	// Slots hold computed arguments, so that nested uses cannot multiply the work unseen.
	var stores []func([]float64)
	for _, param := range d.params {
		value, slot := bound[param], c.scratch()
		if value.literal || value.isFault || value.variable != nil {
			continue
		}
		stores, bound[param] = append(stores, func(v []float64) { v[slot] = value.eval(v) }), term{eval: slotValue(slot), kind: value.kind}
	}
	inside := *s
	inside.bound, inside.within = bound, append(slices.Clip(s.within), d.name)
	if len(args) > 0 || strings.HasPrefix(s.key, "defs.") {
		inside.key = d.key
	}
	body := c.term(&inside, d.tree)
	if s.reads = inside.reads; len(stores) == 0 {
		return body
	}
	return term{kind: body.kind, eval: func(v []float64) float64 {
		for _, store := range stores {
			store(v)
		}
		return body.eval(v)
	}}
}
