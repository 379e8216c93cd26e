package scenario

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// group is a kind of label.
type group uint8

const (
	// transitions are the net's, and each arc from each of its states.
	transitions group = iota
	states
	pairs
	// situations pair a transition of the net with the state of an adaptation machine.
	situations
	groups
)

func (g group) String() string { return [...]string{"transitions", "states", "pairs", "situations"}[g] }

const (
	maxLabels = 50_000
	// maxPairedValues keeps counters and coordinates out of the default pairs.
	maxPairedValues = 32
)

// pairing has a label for each valid pair of two variables' values, and -1 for the others.
type pairing struct {
	a, b   *variable
	labels []int
}

func (c *compiler) label(g group, name string) int {
	if len(c.spec.Labels) >= maxLabels {
		c.fail("coverage", "the model has more than the limit of %d things to cover; name fewer variables under coverage.pairs", maxLabels)
		return 0
	}
	if c.labels[name] == 0 {
		c.spec.Labels, c.groups = append(c.spec.Labels, name), append(c.groups, g)
		c.labels[name] = len(c.spec.Labels)
	}
	return c.labels[name] - 1
}

func (c *compiler) paired() (paired []*variable) {
	for i, name := range c.file.Coverage.Pairs {
		key := setting.Path("coverage.pairs", i)
		if v := c.lookUp(key, name); v == nil || v.role == inner || v.size() > maxValues || slices.Contains(paired, v) {
			c.fail(key, "needs a feature, a variable or a machine with at most %d values, named once", maxValues)
		} else {
			paired = append(paired, v)
		}
	}
	if c.document.Has("coverage.pairs") {
		return paired
	}
	for _, v := range c.state {
		isAutomaton := (v.role == stimulus || v.role == adaptation) && v.kind == word
		if (v.role == feature || isAutomaton || slices.Contains(c.undecided, v)) && v.size() <= maxPairedValues {
			paired = append(paired, v)
		}
	}
	return paired
}

// compilePairs makes a label of each pair of values that some variant within the rules has.
func (c *compiler) compilePairs() {
	// Rules about tokens and budgets say nothing of variants.
	rules := slices.DeleteFunc(slices.Clone(c.rules), func(r rule) bool {
		return slices.ContainsFunc(r.reads, func(v *variable) bool { return v.role == inner })
	})
	paired, slots, left := c.paired(), slices.Clone(c.initial), 4*maxSearch
	for i, a := range paired {
		for _, b := range paired[i+1:] {
			s, table := newSolver(linked(rules, a, b), rules), pairing{a: a, b: b}
			for n := 0; n < a.size()*b.size() && c.err == nil; n++ {
				x, y, label := a.at(n/b.size()), b.at(n%b.size()), -1
				slots[a.slot], slots[b.slot] = x, y
				fixed := !a.varies && x != c.initial[a.slot] || !b.varies && y != c.initial[b.slot]
				if !fixed && s.keeps(slots, 0) && s.keeps(slots, 1) && s.completes(slots, 2, &left) {
					label = c.label(pairs, fmt.Sprintf("%s=%s & %s=%s", a.name, c.show(a, x), b.name, c.show(b, y)))
				}
				table.labels = append(table.labels, label)
			}
			if left < 0 {
				c.fail("coverage.pairs", "the search for valid pairs passed its limit of %d values; name fewer variables here, or none", 4*maxSearch)
			}
			if c.err != nil {
				return
			}
			slots[a.slot], slots[b.slot], c.pairs = c.initial[a.slot], c.initial[b.slot], append(c.pairs, table)
		}
	}
}

// linked adds to variables those that vary and share a rule with them, nearest first.
func linked(rules []rule, variables ...*variable) []*variable {
	for i := 0; i < len(variables); i++ {
		for _, r := range rules {
			if !slices.Contains(r.reads, variables[i]) {
				continue
			}
			for _, v := range r.reads {
				if v.varies && !slices.Contains(variables, v) {
					variables = append(variables, v)
				}
			}
		}
	}
	return variables
}

// cover notes a label once in each step.
func (p *play) cover(label int) {
	if !p.inStep[label] {
		p.inStep[label], p.labels = true, append(p.labels, label)
	}
}

func (p *play) forgetLabels() {
	for _, label := range p.labels {
		p.inStep[label] = false
	}
	p.labels = p.labels[:0]
}

func (p *play) coverPairs() {
	for i := range p.pairs {
		t := &p.pairs[i]
		if label := t.labels[t.a.index(p.slots[t.a.slot])*t.b.size()+t.b.index(p.slots[t.b.slot])]; label >= 0 {
			p.cover(label)
		}
	}
}

// Coverage counts one kind of label.
type Coverage struct {
	Kind     string   `json:"kind"`
	Declared int      `json:"declared"`
	Covered  int      `json:"covered"`
	Missed   []string `json:"missed"`
}

// Coverage sorts the model's labels into transitions, states, pairs and situations.
func (m *Model) Coverage(covered func(label int) bool) []Coverage {
	counts := make([]Coverage, groups)
	for g := range groups {
		counts[g] = Coverage{Kind: g.String(), Missed: []string{}}
	}
	for label, name := range m.spec.Labels {
		count := &counts[m.groups[label]]
		if count.Declared++; covered(label) {
			count.Covered++
		} else {
			count.Missed = append(count.Missed, name)
		}
	}
	return counts
}
