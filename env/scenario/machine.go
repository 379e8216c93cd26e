package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// machine is an automaton, with or without zones, or a series.
type machine struct {
	*variable
	// budget is nil without timed arcs. Position is the state's number, or always 0 for a series.
	budget, position *variable
	// timed has each state's arcs, dearest first, and triggered those that wait for events.
	timed, triggered [][]*move
	labels           []int

	states []string
	arcs   []arcFile
	space  *space
}

func (c *compiler) declareMachines() {
	for _, name := range c.document.Names("machines") {
		key, written := "machines."+name, c.Machines[name]
		c.claim(key, name)
		m := &machine{variable: &variable{name: name, key: key, role: stimulus, varies: true}}
		for _, needs := range [][]string{
			{"ranges", "series"}, {"stepping", "zones"}, {"scale", "zones"}, {"offset", "zones"}, {"after", "series", "usage"},
		} {
			if has := func(part string) bool { return c.document.Has(key + "." + part) }; has(needs[0]) && !slices.ContainsFunc(needs[1:], has) {
				c.fail(key+"."+needs[0], "applies only to a machine with %s", needs[len(needs)-1])
			}
		}
		if written.Series != nil {
			c.declareSeries(m, written)
		} else {
			c.declareAutomaton(m, written)
		}
		if c.err != nil {
			return
		}
		if m.role == stimulus {
			m.budget = c.keep(&variable{name: "budget." + name, key: key, high: maxBudget})
		}
		c.machines = append(c.machines, m)
	}
}

func (c *compiler) declareAutomaton(m *machine, written machineFile) {
	for i, arc := range written.Arcs {
		arc.key = setting.Path(m.key+".arcs", i)
		m.arcs = append(m.arcs, arc)
	}
	for _, from := range c.document.Names(m.key + ".usage") {
		row := m.key + ".usage." + from
		for _, to := range c.document.Names(row) {
			weight := strconv.FormatFloat(written.Usage[from][to], 'f', -1, 64)
			m.arcs = append(m.arcs, arcFile{From: []string{from}, To: to, After: cmp.Or(written.After, new(1)), Weight: weight, key: row + "." + to})
		}
	}
	m.kind, m.role = word, adaptation
	reached := []string{written.Init}
	for _, arc := range m.arcs {
		switch {
		case len(arc.From) == 0 || arc.To == "":
			c.fail(arc.key, "an arc needs from and to")
		case (arc.After == nil) == (len(arc.Event) == 0):
			c.fail(arc.key, "an arc needs either after or event")
		case arc.After != nil:
			m.role = stimulus
		}
		intern(&reached, arc.To)
	}
	if m.states = reached; len(m.arcs) == 0 || written.Init == "" {
		c.fail(m.key, "needs a series, or else init with arcs or usage")
	}
	// A misspelt init would otherwise be a state of its own, in which the machine stays for ever.
	if left := m.sources(); !slices.Contains(left, written.Init) {
		c.fail(m.key+".init", "no arc leaves %q; %s", written.Init, setting.Suggest(written.Init, left))
	}
	if len(m.states) > maxValues {
		c.fail(m.key, "has more than the limit of %d states", maxValues)
	}
	if written.Zones != nil {
		c.declareSpace(m, written)
	}
	for _, state := range m.states {
		m.values = append(m.values, c.word(state))
	}
	c.keep(m.variable)
	m.position = c.counter(float64(len(m.states) - 1))
}

// sources lists the states that some arc leaves.
func (m *machine) sources() (states []string) {
	for _, arc := range m.arcs {
		states = append(states, arc.From...)
	}
	slices.Sort(states)
	return slices.Compact(states)
}

// stateOf finds a state that a key names. It must be the first, or one that an arc leads to.
func (c *compiler) stateOf(m *machine, key, name string) int {
	i := slices.Index(m.states, name)
	if i < 0 {
		c.fail(key, "%s never reaches a state %q; %s", m.name, name, setting.Suggest(name, m.states))
	}
	return max(i, 0)
}

func (c *compiler) compileMachines() {
	for _, m := range c.machines {
		written := c.Machines[m.name]
		if written.Series != nil {
			c.compileSeries(m, written)
			continue
		}
		m.timed, m.triggered = make([][]*move, len(m.states)), make([][]*move, len(m.states))
		for _, state := range m.states {
			m.labels = append(m.labels, c.label(states, m.name+"="+state))
		}
		entry := make([][]statement, len(m.states))
		for _, state := range c.document.Names(m.key + ".entry") {
			key := m.key + ".entry." + state
			entry[c.stateOf(m, key, state)] = c.statements(key, written.Entry[state])
		}
		c.compileSpace(m)
		for _, arc := range m.arcs {
			if c.err == nil {
				c.compileArc(m, arc, entry)
			}
		}
		for _, arcs := range m.timed {
			slices.SortStableFunc(arcs, func(a, b *move) int { return cmp.Compare(b.after, a.after) })
		}
	}
}

func (c *compiler) compileArc(m *machine, arc arcFile, entry [][]statement) {
	shared := move{key: arc.key, site: m.name, guard: c.optional(arc.key+".when", arc.When), weight: c.weight(arc.key, arc.Weight)}
	if arc.After != nil {
		shared.after = float64(*arc.After)
	}
	for _, event := range arc.Event {
		shared.events, c.awaited[event] = append(shared.events, intern(&c.events, event)), arc.key
	}
	to, do := c.stateOf(m, arc.key+".to", arc.To), c.statements(arc.key+".do", arc.Do)
	for i, source := range arc.From {
		if slices.Index(arc.From, source) != i {
			c.fail(arc.key+".from", "names %q twice", source)
		}
		from := c.stateOf(m, arc.key+".from", source)
		name := fmt.Sprintf("%s: %s -> %s", m.name, source, arc.To)
		for n := 2; c.labels[name] != 0; n++ {
			name = fmt.Sprintf("%s: %s -> %s #%d", m.name, source, arc.To, n)
		}
		label := c.label(transitions, name)
		landings := m.landings(from, to)
		for _, landing := range landings {
			step := shared
			if weight := shared.weight; len(landings) > 1 {
				// The points of a zone share their arc's weight.
				step.weight, c.weighted = func(v []float64) float64 { return weightOf(weight, v) / float64(len(landings)) }, true
			}
			step.do = slices.Concat([]statement{m.enter(to, shared.after, label)}, landing.before, do, landing.after)
			if from != to {
				step.do = append(step.do, entry[to]...)
			}
			if c.add(&step, name+landing.name); arc.After != nil {
				m.timed[from] = append(m.timed[from], &step)
			} else {
				m.triggered[from] = append(m.triggered[from], &step)
			}
		}
	}
}

func (c *compiler) weight(key, text string) eval {
	c.weighted = c.weighted || text != ""
	return c.optional(key+".weight", text)
}

func weightOf(weight eval, slots []float64) float64 {
	if weight == nil {
		return 1
	}
	return weight(slots)
}

// enter pays for an arc, or passes its event on to the next machine.
func (m *machine) enter(state int, after float64, label int) statement {
	return func(p *play) error {
		p.slots[m.slot], p.slots[m.position.slot] = m.values[state], float64(state)
		if after == 0 {
			p.slots[p.cursor.slot]++
		} else {
			p.slots[m.budget.slot] -= after
		}
		p.cover(label)
		p.cover(m.labels[state])
		return nil
	}
}

// warnOfShadows names the arcs that never fire because a cheaper one always takes the budget first.
func (c *compiler) warnOfShadows(m *machine, largestTick float64) {
	for _, arcs := range m.timed {
		for _, dear := range arcs {
			if i := slices.IndexFunc(arcs, func(cheap *move) bool { return cheap.guard == nil && cheap.after+largestTick <= dear.after }); i >= 0 {
				c.warn(dear.key, "costs %v, but an arc beside it takes the budget at %v, so it may never fire", dear.after, arcs[i].after)
			}
		}
	}
}
