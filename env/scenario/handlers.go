package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
)

func (c *compiler) declareSystem() {
	for i, name := range c.SUT.Faults {
		if name == "" || slices.Contains(c.faults, name) {
			c.fail(setting.Path("sut.faults", i), "each fault needs a name of its own")
		}
		c.faults, c.faultSlots = append(c.faults, name), append(c.faultSlots, c.scratch())
	}
	for _, name := range c.document.Names("sut.vars") {
		if !plainName.MatchString(name) {
			c.claim("sut.vars."+name, name)
		}
		c.variable(&variable{name: "sut." + name, key: "sut.vars." + name, role: system, varies: true}, c.SUT.Vars[name])
	}
	for _, written := range c.document.Names("sut.calls") {
		d := c.define("sut.calls", written)
		if c.calls[d.name] != nil {
			c.fail(d.key, "there is already a handler named %s", d.name)
		}
		d.body, c.calls[d.name] = c.SUT.Calls[written], d
	}
}

// call compiles the handler anew, since its parameters take the types of these arguments.
func (c *compiler) call(s *scope, name string, args []term) statement {
	key, d := s.key, c.calls[name]
	switch {
	case d == nil:
		c.fail(key, "sut.calls has no %q; %s", name, setting.Suggest(name, slices.Sorted(maps.Keys(c.calls))))
		return nil
	case len(args) != len(d.params):
		c.fail(key, "%s takes %d arguments, not %d", name, len(d.params), len(args))
		return nil
	}
	inside, slots := &scope{inHandler: true, bound: map[string]term{}}, make([]int, len(args))
	for i, arg := range args {
		slots[i] = c.scratch()
		inside.bound[d.params[i]] = term{eval: slotValue(slots[i]), kind: arg.kind}
	}
	body := c.block(inside, d.key, d.body)
	d.called, d.sets, d.emits = true, inside.writes, inside.emits
	return func(p *play) (err error) {
		for i, arg := range args {
			if p.slots[slots[i]], err = p.value(key, arg.eval); err != nil {
				return err
			}
		}
		if p.system == nil {
			return p.execute(body)
		}
		call := Call{Name: name, Context: map[string]any{}}
		for i, arg := range args {
			call.Args = append(call.Args, p.export(arg.kind, p.slots[slots[i]]))
		}
		for _, v := range p.context {
			call.Context[v.name] = p.export(v.kind, p.slots[v.slot])
		}
		return p.accept(p.system.Call(call))
	}
}

func (c *compiler) checkHandlers() {
	for _, written := range c.document.Names("sut.calls") {
		d := c.calls[c.define("sut.calls", written).name]
		if !d.called {
			if c.warn(d.key, "nothing calls %s", d.name); len(d.params) == 0 {
				c.call(&scope{key: d.key}, d.name, nil)
			}
		}
		c.handlers = append(c.handlers, d)
	}
}

// Faulty reports whether the config has switched on a fault in the model's own handlers.
func (m *Model) Faulty() bool { return m.fault > 0 }

// bareName is how a [System] knows one of its variables.
func (v *variable) bareName() string { return strings.TrimPrefix(v.name, "sut.") }

// accept takes a real system's reply into the state.
func (p *play) accept(reply Reply, err error) error {
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(reply.Values)) {
		i := slices.IndexFunc(p.reported, func(v *variable) bool { return v.bareName() == name })
		if i < 0 {
			return p.blame("sut.vars", "the system reported %q, which is not declared here", name)
		}
		v := p.reported[i]
		value, ok := p.imported(v, reply.Values[name])
		if !ok {
			return p.blame(v.key, "the system reported %.80s, and the domain is %s", fmt.Sprintf("%#v", reply.Values[name]), p.domain(v))
		}
		p.slots[v.slot] = value
	}
	for _, name := range reply.Events {
		if event := slices.Index(p.events, name); event >= 0 {
			p.queue = append(p.queue, event)
		}
	}
	if reply.Rejected {
		return p.failWith(p.rejected)
	}
	return nil
}

// imported undoes export, and reports whether the variable can have that value.
func (m *Model) imported(v *variable, exported any) (value float64, ok bool) {
	k, value := word, -1.0
	switch x := exported.(type) {
	case bool:
		k, value = boolean, numeric.Truth(x)
	case float64:
		k, value = number, x+0
	case int:
		k, value = number, float64(x)
	case string:
		value = float64(slices.Index(m.words, x))
	}
	return value, k == v.kind && v.index(value) >= 0
}
