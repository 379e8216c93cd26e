package reduce

import (
	"math/rand/v2"
	"slices"
)

// goals are what a cover is to reach: mutants, labels or combinations of labels. Steps are
// numbered through all sequences.
type goals struct {
	// first holds each sequence's first step, and then the number of steps.
	first []int
	// reached lists for each step the goals that its sequence reaches there for the first time.
	reached [][]int32
	// worth is a goal's value for the first sequence that reaches it. Each further one, up to
	// depth in all, gets half as much as the one before.
	worth []int64
	depth int
	// Goals from repeatable on count only once.
	repeatable int32
}

// cover is a choice of prefixes that knows what each other step would add.
type cover struct {
	*goals
	budget  Budget
	holders [][]int32
	times   []int32
	gain    []int64
	// kept is the length of each sequence's prefix, and order lists those that have one.
	kept, order []int
	steps       int
	value       int64
	// work counts operations, so that the search ends at the same point on any machine.
	work int
}

func newCover(g *goals, budget Budget) *cover {
	c := &cover{
		goals: g, budget: budget, holders: make([][]int32, len(g.worth)), times: make([]int32, len(g.worth)),
		gain: make([]int64, len(g.reached)), kept: make([]int, len(g.first)-1),
	}
	counts := make([]int, len(g.worth))
	for _, reached := range g.reached {
		for _, goal := range reached {
			counts[goal]++
		}
	}
	for goal, count := range counts {
		c.holders[goal] = make([]int32, 0, count)
	}
	for step, reached := range g.reached {
		for _, goal := range reached {
			c.holders[goal] = append(c.holders[goal], int32(step))
			c.gain[step] += g.worth[goal]
		}
	}
	return c
}

// next is what a goal is worth once it has been reached so many times.
func (c *cover) next(goal, times int32) int64 {
	if int(times) >= c.depth || times > 0 && goal >= c.repeatable {
		return 0
	}
	return c.worth[goal] >> times
}

func (c *cover) count(step int, change int32) {
	c.work += len(c.reached[step])
	for _, goal := range c.reached[step] {
		before, after := c.times[goal], c.times[goal]+change
		c.times[goal] = after
		c.value += int64(change) * c.next(goal, min(before, after))
		if shift := c.next(goal, after) - c.next(goal, before); shift != 0 {
			c.work += len(c.holders[goal])
			for _, holder := range c.holders[goal] {
				c.gain[holder] += shift
			}
		}
	}
}

// keep lengthens or shortens a sequence's prefix.
func (c *cover) keep(sequence, length int) {
	old := c.kept[sequence]
	for step := old; step < length; step++ {
		c.count(c.first[sequence]+step, 1)
	}
	for step := length; step < old; step++ {
		c.count(c.first[sequence]+step, -1)
	}
	c.kept[sequence], c.steps = length, c.steps+length-old
	if old == 0 && length > 0 {
		c.order = append(c.order, sequence)
	} else if old > 0 && length == 0 {
		c.order = slices.DeleteFunc(c.order, func(s int) bool { return s == sequence })
	}
}

// best finds the new or longer prefix that adds most for its share of what is left of the
// budget. Its length is zero if none adds anything.
func (c *cover) best(barred int) (best Pick) {
	room, places := c.budget.left(len(c.order), c.steps)
	perStep, perCase := 1.0, 0.0
	if c.budget.Size > 0 {
		// With no limit on steps, they only break ties.
		perStep, perCase = 1/float64(room), 1/float64(max(places, 1))
	}
	most := 0.0
	for sequence, kept := range c.kept {
		if sequence == barred || kept == 0 && places == 0 {
			continue
		}
		gains, sum, cost := c.gain[c.first[sequence]+kept:c.first[sequence+1]], int64(0), 0.0
		if kept == 0 {
			cost = perCase
		}
		for i, gain := range gains[:min(len(gains), room)] {
			if sum, cost = sum+gain, cost+perStep; gain > 0 && float64(sum) > most*cost {
				most, best = float64(sum)/cost, Pick{Sequence: sequence, Steps: kept + i + 1}
			}
		}
	}
	c.work += len(c.gain)
	return best
}

// fill spends the budget greedily, and again whatever trimming frees.
func (c *cover) fill(barred int) {
	for {
		if pick := c.best(barred); pick.Steps > 0 {
			c.keep(pick.Sequence, pick.Steps)
		} else if !c.trim() && barred < 0 {
			return
		} else {
			barred = -1
		}
	}
}

// trim cuts the tails that reach nothing that the rest of the suite does not.
func (c *cover) trim() bool {
	before := c.steps
	needed := func(goal int32) bool { return c.next(goal, c.times[goal]-1) > 0 }
	for _, sequence := range slices.Clone(c.order) {
		for c.kept[sequence] > 0 && !slices.ContainsFunc(c.reached[c.first[sequence]+c.kept[sequence]-1], needed) {
			c.keep(sequence, c.kept[sequence]-1)
		}
	}
	return c.steps < before
}

func (c *cover) picks() []Pick {
	picks := make([]Pick, len(c.order))
	for i, sequence := range c.order {
		picks[i] = Pick{Sequence: sequence, Steps: c.kept[sequence]}
	}
	return picks
}

// improve undoes greed's early mistakes: it drops a few cases, forces another in, fills up
// again, and keeps the outcome unless it is worse.
func (c *cover) improve(random *rand.Rand) {
	const mostRounds, mostDropped, workPerStep, mostWork = 2000, 3, 8000, 2_000_000_000
	limit := c.work + min(workPerStep*len(c.gain), mostWork)
	wanted := make([]int, len(c.kept))
	for round := 0; round < mostRounds && c.work < limit && len(c.order) > 0; round++ {
		order, value, steps, dropped := slices.Clone(c.order), c.value, c.steps, -1
		copy(wanted, c.kept)
		for range min(1+random.IntN(mostDropped), len(c.order)) {
			dropped = c.order[random.IntN(len(c.order))]
			c.keep(dropped, 0)
		}
		if forced := random.IntN(len(c.kept)); round%2 == 1 && c.kept[forced] == 0 {
			room, _ := c.budget.left(len(c.order), c.steps)
			c.keep(forced, min(room, c.first[forced+1]-c.first[forced]))
		}
		if c.fill(dropped); c.value > value || c.value == value && c.steps <= steps {
			continue
		}
		for _, sequence := range slices.Concat(order, c.order) {
			c.keep(sequence, wanted[sequence])
		}
	}
}

// ranked empties the cover, and returns its cases with those first that add most for a step.
func (c *cover) ranked() []Pick {
	picks := c.picks()
	for _, pick := range picks {
		c.keep(pick.Sequence, 0)
	}
	for done := range picks {
		best, most := done, -1.0
		for i := done; i < len(picks); i++ {
			sum := int64(0)
			for _, gain := range c.gain[c.first[picks[i].Sequence]:][:picks[i].Steps] {
				sum += gain
			}
			if rate := float64(sum) / float64(picks[i].Steps); rate > most {
				best, most = i, rate
			}
		}
		picks[done], picks[best] = picks[best], picks[done]
		c.keep(picks[done].Sequence, picks[done].Steps)
	}
	return picks
}

func (g *goals) cover(budget Budget, random *rand.Rand) []Pick {
	c := newCover(g, budget)
	c.fill(-1)
	// Goals that count several times only guess at kills, and are not worth a search.
	if g.depth == 1 {
		c.improve(random)
	}
	return c.ranked()
}
