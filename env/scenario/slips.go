package scenario

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Events and states are declared by their use, so a misspelt one is a new one. The oracle would then
// miss an event, or stay in a state, and blame the system.

// suspect keeps a model from new work. What was stored with it still plays.
func (c *compiler) suspect(key, format string, args ...any) {
	c.slip = cmp.Or(c.slip, c.blame(key, format, args...))
}

// checkEvents refuses an event that lacks a sender or a listener where that looks like a slip.
// Any other may be meant for a real system, or come from one.
func (c *compiler) checkEvents() {
	emitted, awaited := slices.Sorted(maps.Keys(c.emitted)), slices.Sorted(maps.Keys(c.awaited))
	unheard := slices.DeleteFunc(slices.Clone(emitted), func(name string) bool { return slices.Contains(awaited, name) })
	for _, name := range awaited {
		switch key := c.awaited[name]; {
		case slices.Contains(emitted, name):
		case len(unheard) > 0:
			c.suspect(key, "nothing emits %q, and no arc takes %q; spell them alike, or let a handler emit what the system sends", name, unheard)
		case setting.Resembles(name, emitted):
			c.suspect(key, "nothing emits %q; did you mean %q? If the system sends it, let a handler emit it", name, setting.Nearest(name, emitted))
		default:
			c.warn(key, "nothing in the model emits %q", name)
		}
	}
	for _, name := range unheard {
		if setting.Resembles(name, awaited) {
			c.suspect(c.emitted[name], "no arc takes %q; did you mean %q? If nothing is to take it, give it a name less alike", name, setting.Nearest(name, awaited))
		}
		c.warn(c.emitted[name], "no arc takes %q", name)
	}
}

// checkDeadEnds warns of a state that is entered, never left, named nowhere else, and spelt much like another.
func (c *compiler) checkDeadEnds() {
	for _, m := range c.machines {
		left := m.sources()
		for _, arc := range m.arcs {
			_, hasEntry := c.Machines[m.name].Entry[arc.To]
			if m.space == nil && !hasEntry && !c.quoted[arc.To] && !slices.Contains(left, arc.To) && setting.Resembles(arc.To, left) {
				c.warn(arc.key, "no arc leaves %q, and nothing else names it; %s", arc.To, setting.Suggest(arc.To, left))
			}
		}
	}
}
