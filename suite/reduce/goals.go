package reduce

import (
	"slices"
	"strings"
)

// collector makes goals from the sequences of a pool, taken in order.
type collector struct {
	goals
	pool *Pool
	// latest holds for each goal the last sequence that reached it, counted from 1.
	latest []int32
}

func (p *Pool) newCollector(depth int) *collector {
	c := &collector{pool: p, goals: goals{depth: depth, first: []int{0}}}
	for _, steps := range p.Steps {
		c.first = append(c.first, c.first[len(c.first)-1]+steps)
	}
	c.reached = make([][]int32, c.first[len(p.Steps)])
	return c
}

func (c *collector) newGoal(worth int64) int32 {
	c.worth, c.latest = append(c.worth, worth<<c.depth), append(c.latest, 0)
	return int32(len(c.worth) - 1)
}

// reach notes a goal at a step, counted from 0, unless the sequence has reached it before.
func (c *collector) reach(sequence, step int, goal int32) {
	if c.latest[goal] != int32(sequence+1) {
		c.latest[goal] = int32(sequence + 1)
		at := &c.reached[c.first[sequence]+step]
		*at = append(*at, goal)
	}
}

// finish makes each distinct failure worth more than all else, and leaves nothing to be gained
// from a part of a sequence that fails.
func (c *collector) finish() *goals {
	all, known := int64(1), map[string]int32{}
	for _, worth := range c.worth {
		all += 2 * worth >> c.depth
	}
	c.repeatable = int32(len(c.worth))
	for sequence, steps := range c.pool.Steps {
		title, fails := c.pool.Failures[sequence]
		if !fails {
			continue
		}
		if _, ok := known[title]; !ok {
			known[title] = c.newGoal(all)
		}
		own := c.reached[c.first[sequence]:][:steps]
		whole := append(slices.Concat(own...), known[title])
		clear(own)
		own[steps-1] = whole
	}
	return &c.goals
}

// killGoals has a goal for each set of mutants that the same steps kill. Most pairs go with
// one of their halves.
func (p *Pool) killGoals() *goals {
	c, m := p.newCollector(1), p.Matrix
	digests := make([]uint64, len(m.Mutants))
	for sequence := range p.Steps {
		for mutant, kill := range m.Row(sequence) {
			digest := (digests[mutant] + uint64(kill.Step()) + 1) * 0x9e3779b97f4a7c15
			digests[mutant] = digest ^ digest>>29
		}
	}
	var columns []int
	known := map[uint64]int32{}
	for mutant, digest := range digests {
		if _, ok := known[digest]; !ok {
			known[digest], columns = c.newGoal(0), append(columns, mutant)
		}
		c.worth[known[digest]] += 1 << c.depth
	}
	for sequence := range p.Steps {
		row := m.Row(sequence)
		for goal, mutant := range columns {
			if row[mutant] != 0 {
				c.reach(sequence, row[mutant].Step()-1, int32(goal))
			}
		}
	}
	return c.finish()
}

// The kinds of goals among labels.
const (
	label = iota
	vector
	together
	ordered
	alone
	kinds
)

// worths puts labels first. The rest decide among the many suites that pass them all.
var worths = [kinds]int64{label: 1000, alone: 1000, vector: 10, together: 1, ordered: 1}

// labelGoals has a goal for each label and each vector. With pairs, there is also one for each
// two labels that are passed in one step, or one after the other, and for each label that is
// passed with no other of its family: a fault goes unseen while a peer makes up for it.
func (p *Pool) labelGoals(pairs bool, budget Budget) *goals {
	depth := 1
	if pairs && budget != (Budget{}) {
		// Passing a label does not always kill its mutant, so spare steps go on passing it again.
		depth = 4
	}
	c, index, known := p.newCollector(depth), indexVectors(p.Vectors), map[uint64]int32{}
	goalOf := func(kind, a, b int) int32 {
		key := uint64(kind)<<60 | uint64(a)<<30 | uint64(b)
		goal, ok := known[key]
		if !ok {
			goal = c.newGoal(worths[kind])
			known[key] = goal
		}
		return goal
	}
	families := familiesOf(p.Labels)
	var earlier, passed []int
	// paired holds how many of the earlier labels each label has followed.
	paired, seen := make([]int, len(p.Labels)), make([]bool, len(p.Labels))
	for sequence, numbers := range index.steps {
		earlier = earlier[:0]
		clear(paired)
		clear(seen)
		for step, number := range numbers {
			c.reach(sequence, step, goalOf(vector, int(number), 0))
			passed = slices.AppendSeq(passed[:0], index.vectors[number].Each)
			for i, b := range passed {
				if c.reach(sequence, step, goalOf(label, b, 0)); !pairs {
					continue
				}
				for _, a := range passed[:i] {
					c.reach(sequence, step, goalOf(together, a, b))
				}
				for _, a := range earlier[paired[b]:] {
					c.reach(sequence, step, goalOf(ordered, a, b))
				}
				if !slices.ContainsFunc(passed, func(a int) bool { return a != b && families[a] == families[b] }) {
					c.reach(sequence, step, goalOf(alone, b, 0))
				}
				paired[b] = len(earlier)
			}
			for _, b := range passed {
				if !seen[b] {
					seen[b], earlier = true, append(earlier, b)
				}
			}
		}
	}
	return c.finish()
}

// familiesOf numbers labels by their first word, as in "lost-request r0".
func familiesOf(labels []string) []int {
	families, words := make([]int, len(labels)), names{number: map[string]int{}}
	for i, label := range labels {
		word, _, _ := strings.Cut(label, " ")
		families[i], _ = words.add(word)
	}
	return families
}
