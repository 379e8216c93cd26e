package evolve

import (
	"cmp"
	"math/bits"
	"slices"
)

// Each individual's chances, in each generation, to add one more.
const crossChance, mutateChance, newcomerChance = 0.3, 0.1, 0.1

type individual struct {
	suite []*sequence
	score int
	steps int
}

// breed is Reichstaller's evolution. In phases, suites begin with one sequence and grow at even intervals.
func (r *search) breed(inPhases, penguin bool) {
	var population []individual
	size := r.Size
	if inPhases {
		size = 1
	}
	add := func(suite []*sequence) { population = append(population, r.rate(suite)) }
	// Of two with equal scores the shorter survives, and then the older.
	rank := func() {
		slices.SortStableFunc(population, func(a, b individual) int { return cmp.Or(b.score-a.score, a.steps-b.steps) })
		population = population[:r.Population]
	}
	for range r.Population {
		add(r.fill(nil, size))
	}
	rank()
	for generation := 0; generation < r.Generations && r.running(); generation++ {
		if due := (r.Size*(generation+1) + r.Generations - 1) / r.Generations; size < due {
			size = due
			for i := range population {
				population[i] = r.rate(r.fill(population[i].suite, size))
			}
			rank()
		}
		for _, parent := range population {
			if r.random.Float64() < crossChance {
				mate := min(bits.TrailingZeros64(r.random.Uint64()), r.Population-1)
				add(r.child(parent.suite, population[mate].suite, penguin))
			}
			if r.random.Float64() < mutateChance {
				suite, slot := slices.Clone(parent.suite), r.random.IntN(size)
				suite[slot] = r.mutate(suite[slot], r.random, penguin)
				add(suite)
			}
			if r.random.Float64() < newcomerChance {
				add(r.fill(make([]*sequence, 0, size), size))
			}
		}
		rank()
	}
}

func (r *search) rate(suite []*sequence) individual {
	score := r.evaluate(suite)
	return individual{suite, score, r.tally.Steps}
}

func (r *search) child(a, b []*sequence, penguin bool) []*sequence {
	suite := slices.Clone(a)
	for slot := range suite {
		switch r.random.IntN(3) {
		case 0:
			suite[slot] = b[slot]
		case 1:
			suite[slot] = r.cross(a[slot], b[slot], min(1+place(a[slot], r.random), len(a[slot].Actions)), penguin)
		}
	}
	return suite
}

// fill adds random walks to a suite.
func (r *search) fill(suite []*sequence, size int) []*sequence {
	for len(suite) < size {
		suite = append(suite, r.walk(r.random.IntN(len(r.walks))))
	}
	return suite
}
