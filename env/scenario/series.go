package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

func (c *compiler) declareSeries(m *machine, written machineFile) {
	for _, other := range []string{"init", "arcs", "entry", "usage", "zones"} {
		if c.document.Has(m.key + "." + other) {
			c.fail(m.key+"."+other, "does not apply to a series, which starts at its first value")
		}
	}
	m.values = slices.Compact(slices.Sorted(slices.Values(written.Series)))
	c.keep(m.variable)
	c.initial[m.slot], m.position = written.Series[0], c.counter(0)
}

func (c *compiler) compileSeries(m *machine, written machineFile) {
	type class struct {
		low, high float64
		label     int
		do        []statement
	}
	var classes []class
	for i, r := range written.Ranges {
		key := setting.Path(m.key+".ranges", i)
		if r.Range == nil || r.Range[0] > r.Range[1] {
			c.fail(key, "needs a range, with its lowest value first")
			return
		}
		label := c.label(states, fmt.Sprintf("%s in %v..%v", m.name, r.Range[0], r.Range[1]))
		classes = append(classes, class{r.Range[0], r.Range[1], label, c.statements(key+".do", r.Do)})
	}
	index := c.counter(float64(len(written.Series) - 1))
	step := &move{key: m.key, site: m.name, after: float64(*cmp.Or(written.After, new(1)))}
	label := c.label(transitions, c.add(step, m.name+": next"))
	step.do = []statement{func(p *play) error {
		next := (int(p.slots[index.slot]) + 1) % len(written.Series)
		before, now := p.slots[m.slot], written.Series[next]
		p.slots[index.slot], p.slots[m.slot] = float64(next), now
		p.slots[m.budget.slot] -= step.after
		p.cover(label)
		for _, class := range classes {
			if now < class.low || class.high < now {
				continue
			}
			if p.cover(class.label); class.low <= before && before <= class.high {
				continue
			}
			if err := p.execute(class.do); err != nil {
				return err
			}
		}
		return nil
	}}
	m.timed, m.triggered = [][]*move{{step}}, [][]*move{nil}
}
