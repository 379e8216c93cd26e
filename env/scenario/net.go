package scenario

import (
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// flow is what a transition does to one place.
type flow struct {
	place              *variable
	slot               int
	take, change, room float64
}

func (c *compiler) declarePlaces() {
	for _, name := range c.document.Names("net.places") {
		written := c.Net.Places[name]
		place := c.keep(&variable{name: "tokens." + name, key: "net.places." + name, high: float64(c.Net.Bound)})
		if written.Cap != nil {
			place.high = float64(*written.Cap)
		}
		if c.initial[place.slot] = float64(written.Tokens); float64(written.Tokens) > place.high {
			c.fail(place.key, "starts with %d tokens, but its cap or net.bound is %.0f", written.Tokens, place.high)
		}
		c.places = append(c.places, place)
	}
}

func (c *compiler) flows(key string, written transitionFile) (flows []flow) {
	for i, name := range slices.Concat(written.Take, written.Put) {
		place := c.names["tokens."+name]
		if place == nil {
			side := ".put"
			if i < len(written.Take) {
				side = ".take"
			}
			c.fail(key+side, "there is no place %q; %s", name, setting.Suggest(name, c.document.Names("net.places")))
			return nil
		}
		at := slices.IndexFunc(flows, func(f flow) bool { return f.place == place })
		if at < 0 {
			at, flows = len(flows), append(flows, flow{place: place, slot: place.slot, room: math.Inf(1)})
			if c.Net.Places[name].Cap != nil {
				flows[at].room = place.high
			}
		}
		if i < len(written.Take) {
			flows[at].take++
			flows[at].change--
		} else {
			flows[at].change++
		}
	}
	return flows
}

func (t *move) hasTokens(slots []float64) bool {
	for i := range t.flows {
		if f := &t.flows[i]; slots[f.slot] < f.take || slots[f.slot]+f.change > f.room {
			return false
		}
	}
	return true
}

func (c *compiler) compileNet() {
	largestTick := map[*machine]float64{}
	for _, name := range c.document.Names("net.transitions") {
		key, written := "net.transitions."+name, c.Net.Transitions[name]
		t := &move{key: key, site: name, flows: c.flows(key, written), guard: c.optional(key+".when", written.When), weight: c.weight(key, written.Weight)}
		t.do = append([]statement{c.firing(t, c.add(t, name))}, c.statements(key+".do", written.Do)...)
		if written.Tick != nil {
			for _, m := range c.ticked(key+".tick", written.Tick.To) {
				budget := float64(written.Tick.Budget)
				t.do, largestTick[m] = append(t.do, m.grant(key, budget)), max(largestTick[m], budget)
			}
		}
		if c.transitions = append(c.transitions, t); c.err != nil {
			return
		}
	}
	for _, m := range c.machines {
		if largestTick[m] > 0 {
			c.warnOfShadows(m, largestTick[m])
		} else if m.budget != nil {
			c.warn(m.key, "no transition ticks %s", m.name)
		}
	}
}

// firing moves a transition's tokens, and covers it in each adaptation machine's state.
func (c *compiler) firing(t *move, name string) statement {
	label := c.label(transitions, name)
	var modes []*machine
	var inMode [][]int
	for _, m := range c.machines {
		if m.role == adaptation {
			var labels []int
			for _, state := range m.states {
				labels = append(labels, c.label(situations, fmt.Sprintf("%s while %s=%s", name, m.name, state)))
			}
			modes, inMode = append(modes, m), append(inMode, labels)
		}
	}
	return func(p *play) error {
		for i := range t.flows {
			f := &t.flows[i]
			if p.slots[f.slot] += f.change; p.slots[f.slot] > f.place.high {
				return p.blame(t.key, "takes %s past net.bound, which is %.0f: the net is unbounded, or needs a cap or a higher bound", f.place.name, f.place.high)
			}
		}
		p.cover(label)
		for i, m := range modes {
			p.cover(inMode[i][int(p.slots[m.position.slot])])
		}
		return nil
	}
}

func (c *compiler) ticked(key string, names []string) (ticked []*machine) {
	var timed []string
	for _, m := range c.machines {
		if m.budget == nil {
			continue
		}
		if timed = append(timed, m.name); len(names) == 0 || slices.Contains(names, m.name) {
			ticked = append(ticked, m)
		}
	}
	for _, name := range names {
		if !slices.Contains(timed, name) {
			c.fail(key+".to", "there is no timed machine %q; %s", name, setting.Suggest(name, timed))
		}
	}
	return ticked
}

func (m *machine) grant(key string, budget float64) statement {
	return func(p *play) error {
		if p.slots[m.budget.slot] += budget; p.slots[m.budget.slot] > maxBudget {
			return p.blame(key, "%s never spends its budget, which has passed the limit of %d", m.name, maxBudget)
		}
		return nil
	}
}

// mostTokens bounds each place by playing the net without its guards. If that reaches too many
// markings, a place that has grown is bounded by its cap or net.bound.
func (m *Model) mostTokens() []float64 {
	const mostMarkings = 2000
	slots, most := slices.Clone(m.initial), make([]float64, len(m.places))
	queue := []string{string(pack(nil, m.places, slots))}
	seen := map[string]bool{queue[0]: true}
	for ; len(queue) > 0 && len(seen) <= mostMarkings; queue = queue[1:] {
		unpack([]byte(queue[0]), m.places, slots)
		for i, place := range m.places {
			most[i] = min(max(most[i], slots[place.slot]), place.high)
		}
		for _, t := range m.transitions {
			if !t.hasTokens(slots) {
				continue
			}
			next := slices.Clone(slots)
			for _, f := range t.flows {
				next[f.slot] = min(next[f.slot]+f.change, f.place.high)
			}
			if marking := string(pack(nil, m.places, next)); !seen[marking] {
				seen[marking], queue = true, append(queue, marking)
			}
		}
	}
	for i, place := range m.places {
		if len(queue) > 0 && most[i] > max(1, m.initial[place.slot]) {
			most[i] = place.high
		}
		most[i] = max(most[i], 1)
	}
	return most
}
