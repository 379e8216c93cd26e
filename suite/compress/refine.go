package compress

import (
	"context"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

const (
	// mostWork bounds each of the two searches, in look-ups of a distance.
	mostWork = 100_000_000
	// patience is how many swaps may pass without a smaller radius.
	patience = 600
	// triesEach is how many behaviours are weighed for one swap.
	triesEach = 24
	// finishedStages is how many choices on the way to the least radius get their mean lowered.
	finishedStages = 6
)

// swapper improves a choice of behaviours by exchanging one at a time. It knows each
// behaviour's two nearest kept ones, so one pass prices a newcomer against all who might leave.
type swapper struct {
	*table
	random *env.Random
	kept   []int
	isKept []bool
	near   [][2]neighbour
	// A behaviour costs its weight times its distance, and its penalty too beyond the limit.
	limit           float64
	weight, penalty []float64
	// leaving is what the loss of each kept one would cost, and change is scratch of that size.
	leaving, change []float64
	work            int
}

// neighbour is a place in kept, and the distance to the behaviour there.
type neighbour struct {
	slot int
	gap  float64
}

// refine never makes the radius larger. The last of the radius can cost much of the mean, so
// it finishes several stages of the search and takes the one with the least product of the two.
func refine(ctx context.Context, t *table, kept []int, random *env.Random) (best []int) {
	stages, lowest := newSwapper(t, kept, random).lowerRadius(ctx), math.Inf(1)
	if !t.cachesAll() {
		// The work allowed is then too little to share.
		stages = stages[len(stages)-1:]
	}
	finished := min(len(stages), finishedStages)
	for n := range finished {
		s := newSwapper(t, stages[n*(len(stages)-1)/max(finished-1, 1)], random)
		s.lowerMean(ctx, mostWork/finished)
		if product := s.radius() * s.mean(); product < lowest {
			best, lowest = s.kept, product
		}
	}
	return best
}

func newSwapper(t *table, kept []int, random *env.Random) *swapper {
	n := len(t.behaviours)
	s := &swapper{
		table: t, random: random, kept: slices.Clone(kept), isKept: make([]bool, n), near: make([][2]neighbour, n),
		weight: make([]float64, n), penalty: make([]float64, n), leaving: make([]float64, len(kept)), change: make([]float64, len(kept)),
	}
	for _, b := range kept {
		s.isKept[b] = true
	}
	for b := range s.near {
		s.locate(b)
	}
	return s
}

// lowerRadius tries again and again to bring every behaviour nearer than the best radius so
// far. Those left outside gain weight, which leads the search out of local optima. It
// returns the choice at each radius, the first being the one that it began with.
func (s *swapper) lowerRadius(ctx context.Context) (stages [][]int) {
	const below = 1e-6
	var outside, candidates []int
	s.limit, s.penalty = math.Inf(1), slices.Repeat([]float64{1}, len(s.near))
	newest := -1
	for idle := 0; stages == nil || idle < patience && s.work < mostWork && s.limit > 0 && ctx.Err() == nil; idle++ {
		outside = outside[:0]
		for b, near := range s.near {
			if near[0].gap > s.limit {
				outside = append(outside, b)
				s.penalty[b]++
			}
		}
		if len(outside) == 0 {
			stages, s.limit, idle = append(stages, slices.Clone(s.kept)), s.radius()-below, 0
			continue
		}
		candidates = candidates[:0]
		for b, gap := range s.row(outside[s.random.IntN(len(outside))]) {
			if float64(gap) <= s.limit {
				candidates = append(candidates, b)
			}
		}
		s.random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
		s.priceLeaving()
		if len(s.kept) > 1 && newest >= 0 {
			s.leaving[newest] = math.Inf(1)
		}
		newcomer, lowest := 0, math.Inf(1)
		for _, b := range candidates[:min(triesEach, len(candidates))] {
			if slot, change := s.price(b); change < lowest {
				newcomer, newest, lowest = b, slot, change
			}
		}
		s.swap(newest, newcomer)
	}
	return stages
}

// lowerMean takes every swap that lowers the mean and keeps the radius.
func (s *swapper) lowerMean(ctx context.Context, work int) {
	const forbidding, noticeable = 10, 1e-9
	s.limit = s.radius()
	for b, behaviour := range s.behaviours {
		s.weight[b], s.penalty[b] = float64(behaviour.cases)/float64(len(s.of)), forbidding
	}
	s.priceLeaving()
	order := s.random.Perm(len(s.near))
	for n, idle := 0, 0; idle < len(order) && s.work < work && ctx.Err() == nil; n, idle = n+1, idle+1 {
		b := order[n%len(order)]
		if s.isKept[b] {
			continue
		}
		if slot, change := s.price(b); change < -noticeable {
			s.swap(slot, b)
			s.priceLeaving()
			idle = 0
		}
	}
}

func (s *swapper) mean() (mean float64) {
	for b, near := range s.near {
		mean += s.weight[b] * near[0].gap
	}
	return mean
}

func (s *swapper) radius() (radius float64) {
	for _, near := range s.near {
		radius = max(radius, near[0].gap)
	}
	return radius
}

func (s *swapper) cost(b int, gap float64) float64 {
	if gap > s.limit {
		return s.weight[b]*gap + s.penalty[b]
	}
	return s.weight[b] * gap
}

func (s *swapper) priceLeaving() {
	clear(s.leaving)
	for b, near := range s.near {
		s.leaving[near[0].slot] += s.cost(b, near[1].gap) - s.cost(b, near[0].gap)
	}
}

// price returns the slot that a newcomer had best take, and how that changes the total cost.
func (s *swapper) price(newcomer int) (slot int, change float64) {
	s.work += s.rowCost()
	copy(s.change, s.leaving)
	for b, narrow := range s.row(newcomer) {
		near, gap := &s.near[b], float64(narrow)
		if gap >= near[1].gap {
			continue
		}
		s.change[near[0].slot] += s.cost(b, max(gap, near[0].gap)) - s.cost(b, near[1].gap)
		if gap < near[0].gap {
			change += s.cost(b, gap) - s.cost(b, near[0].gap)
		}
	}
	lowest := slices.Min(s.change)
	return slices.Index(s.change, lowest), change + lowest
}

func (s *swapper) swap(slot, newcomer int) {
	s.isKept[s.kept[slot]], s.isKept[newcomer], s.kept[slot] = false, true, newcomer
	for b, gap := range s.row(newcomer) {
		if s.near[b][0].slot == slot || s.near[b][1].slot == slot {
			s.locate(b)
			s.work += len(s.kept) * s.rowCost() / len(s.near)
		} else {
			s.offer(b, neighbour{slot, float64(gap)})
		}
	}
}

func (s *swapper) locate(b int) {
	// No distance is above 1.
	nobody := neighbour{-1, 2}
	s.near[b] = [2]neighbour{nobody, nobody}
	for slot, kept := range s.kept {
		s.offer(b, neighbour{slot, s.between(kept, b)})
	}
}

func (s *swapper) offer(b int, other neighbour) {
	if near := &s.near[b]; other.gap < near[0].gap {
		near[0], near[1] = other, near[0]
	} else if other.gap < near[1].gap {
		near[1] = other
	}
}
