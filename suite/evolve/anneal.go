package evolve

import (
	"cmp"
	"math"
	"slices"
)

// The temperature falls from hot to cold, in points of the score.
const hot, cold = 0.8, 0.15

// anneal improves a greedy suite by small edits, and takes a worse one now and then.
func (r *search) anneal() {
	if r.aggregation == Sum || r.Size == 1 {
		if suite := r.greedy(r.firstWalks(max(r.pool/10, 1))); r.running() {
			r.annealOne(suite)
		}
		return
	}
	// Rare kills decide the maximum, so none that turns up is forgotten.
	best := make(champions, len(r.spec.Mutants))
	for _, walk := range r.firstWalks(r.pool) {
		r.evaluate([]*sequence{walk})
		best.offer(walk)
	}
	if suite := r.greedy(best.beside(r.walks[:1])); r.running() {
		r.annealAll(suite, best)
		r.greedy(best.beside(r.best))
	}
}

// champions holds the sequence that kills each mutant most severely, and of those the deadliest.
type champions []*sequence

func (c champions) offer(q *sequence) {
	for mutant, kill := range q.kills {
		if old := c[mutant]; kill != 0 && (old == nil || cmp.Or(kill.Severity()-old.kills[mutant].Severity(), q.weight-old.weight) > 0) {
			c[mutant] = q
		}
	}
}

func (c champions) beside(others []*sequence) []*sequence {
	all := slices.Clone(others)
	for _, q := range c {
		if q != nil && !slices.ContainsFunc(all, q.same) {
			all = append(all, q)
		}
	}
	return all
}

// edits is how many annealing tries. Each is a new sequence, and so dearer than most evaluations.
func (s Settings) edits() int { return s.suites() / 2 }

func (r *search) accepts(gain float64, edit int) bool {
	temperature := hot * math.Pow(cold/hot, float64(edit)/float64(r.edits()))
	return gain >= 0 || r.random.Float64() < math.Exp(gain/temperature)
}

// annealOne serves scores to which each sequence adds by itself: the suite is the best that one
// chain of edits has met.
func (r *search) annealOne(suite []*sequence) {
	current, score := suite[0], r.bestScore
	for edit := 0; edit < r.edits() && r.running(); edit++ {
		next := r.edit(current, r.random)
		if r.accepts(float64(next.weight-current.weight), edit) {
			current = next
		}
		if slot := weakest(suite); next.weight >= suite[slot].weight && !slices.ContainsFunc(suite, next.same) {
			suite[slot] = next
			score = r.aggregation.Of(r.measure(suite))
		}
		r.note(suite, score, len(suite))
	}
}

func (q *sequence) same(other *sequence) bool { return q.test == other.test }

func weakest(suite []*sequence) (slot int) {
	for i, q := range suite {
		if q.weight < suite[slot].weight {
			slot = i
		}
	}
	return slot
}

func (r *search) annealAll(suite []*sequence, best champions) {
	// A mutant that is killed twice frees one of its killers, so the sum counts a little.
	const spare = 0.05
	score := r.measure(suite).Max
	for edit := 0; edit < r.edits() && r.running(); edit++ {
		slot := r.random.IntN(len(suite))
		old := suite[slot]
		suite[slot] = r.edit(old, r.random)
		best.offer(suite[slot])
		next := r.evaluate(suite)
		// Most edits are neutral here, so the same wandering takes a lower temperature.
		if r.accepts(3*(float64(next-score)+spare*float64(suite[slot].weight-old.weight)), edit) {
			score = next
		} else {
			suite[slot] = old
		}
	}
}
