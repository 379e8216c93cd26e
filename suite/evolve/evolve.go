// Package evolve searches for the suite of a given size with the highest mutation score.
package evolve

import (
	"context"
	"errors"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// Method is a way to search.
type Method string

// The methods. Plain, Phases, Penguin and PenguinPhases are Reichstaller's (2020).
const (
	Anneal        Method = "anneal"
	Plain         Method = "plain"
	Phases        Method = "phases"
	Penguin       Method = "penguin"
	PenguinPhases Method = "penguin-phases"
	Greedy        Method = "greedy"
	Random        Method = "random"
)

// Aggregation says how the kills of one mutant add up.
type Aggregation string

// Max suits persistent faults, and Sum transient ones.
const (
	Max Aggregation = "max"
	Sum Aggregation = "sum"
)

// Methods and Aggregations list the choices, the default first.
var (
	Methods      = []Method{Anneal, Plain, Phases, Penguin, PenguinPhases, Greedy, Random}
	Aggregations = []Aggregation{Max, Sum}
)

// ErrNoKills means that there is no suite to write.
var ErrNoKills = errors.New("no sequence killed any mutant")

// Settings are those that all methods share. Each must be at least 1.
type Settings struct {
	// A suite has at most Size sequences of at most Length steps.
	Size        int `json:"size"`
	Length      int `json:"length"`
	Population  int `json:"population"`
	Generations int `json:"generations"`
}

// DefaultSettings are Reichstaller's.
func DefaultSettings() Settings {
	return Settings{Size: 10, Length: mutation.WalkLength, Population: 50, Generations: 1000}
}

// suites is how many suites plain evolution expects to score.
func (s Settings) suites() int {
	return s.Population + int(float64(s.Population*s.Generations)*(crossChance+mutateChance+newcomerChance)+0.5)
}

// Budget is how many evaluations plain evolution expects to make, and the other methods may.
// Scoring a suite takes one for each of its sequences, remembered or not.
func (s Settings) Budget() int { return s.suites() * s.Size }

// Expected is about how many evaluations a method makes.
func (s Settings) Expected(method Method) int {
	switch method {
	case Anneal:
		return s.Budget()/10 + s.edits()*s.Size
	case Phases, PenguinPhases:
		return s.suites() * (s.Size + 1) / 2
	}
	return s.Budget()
}

// curvePoints is the number of equal parts into which a curve divides the budget.
const curvePoints = 100

// Outcome is what one search found.
type Outcome struct {
	Suite       []mutation.Sequence
	Score       mutation.Score
	Evaluations int
	// Curve has the best score after each hundredth of the budget that was spent.
	Curve []int
}

// Of picks the aggregation's figure from a score.
func (a Aggregation) Of(score mutation.Score) int {
	if a == Sum {
		return score.Sum
	}
	return score.Max
}

// search is one run of a method.
type search struct {
	*Space
	ctx         context.Context
	aggregation Aggregation
	random      *env.Random
	spend       func(evaluations int)

	tally       mutation.Tally
	counted     []uint64
	best        []*sequence
	bestScore   int
	evaluations int
	curve       []int
}

// Search runs a method. Its result does not depend on the searches before it. Spend hears of
// each hundredth of the budget.
func (s *Space) Search(ctx context.Context, method Method, aggregation Aggregation, spend func(evaluations int)) (*Outcome, error) {
	r := &search{Space: s, ctx: ctx, aggregation: aggregation, random: env.NewRandom(s.seed, "evolve "+string(method)), spend: spend}
	switch method {
	case Anneal:
		r.anneal()
	case Greedy:
		r.greedy(r.firstWalks(s.pool))
	case Random:
		r.sample()
	default:
		r.breed(method == Phases || method == PenguinPhases, method == Penguin || method == PenguinPhases)
	}
	if s.err != nil {
		return nil, s.err
	}
	outcome := &Outcome{Evaluations: r.evaluations, Curve: r.curve}
	kept := r.pruned()
	if len(kept) == 0 {
		return nil, ErrNoKills
	}
	for _, q := range kept {
		cut := q.Sequence
		cut.Actions = cut.Actions[:q.useful]
		if err := s.scorer.Verify(cut); err != nil {
			return nil, err
		}
		outcome.Suite = append(outcome.Suite, cut)
	}
	outcome.Score = r.measure(kept)
	return outcome, nil
}

func (r *search) running() bool { return r.err == nil }

// measure counts a test once, however many slots hold it.
func (r *search) measure(suite []*sequence) mutation.Score {
	r.tally.Reset()
	r.counted = r.counted[:0]
	for _, q := range suite {
		if !slices.Contains(r.counted, q.test) {
			r.counted = append(r.counted, q.test)
			r.tally.Add(q.kills, q.useful)
		}
	}
	return r.tally.Score
}

// evaluate scores a suite at the budget's cost, and keeps the best.
func (r *search) evaluate(suite []*sequence) int {
	score := r.aggregation.Of(r.measure(suite))
	r.note(suite, score, len(suite))
	return score
}

func (r *search) note(suite []*sequence, score, cost int) {
	if score > r.bestScore {
		r.best, r.bestScore = append(r.best[:0], suite...), score
	}
	budget := r.Budget()
	for r.evaluations += cost; r.evaluations*curvePoints >= (len(r.curve)+1)*budget; {
		r.curve = append(r.curve, r.bestScore)
		r.spend(budget / curvePoints)
		r.check(r.ctx.Err())
	}
}

// pruned is the best suite without the sequences that add nothing, the deadliest first.
func (r *search) pruned() []*sequence {
	kept := slices.Clone(r.best)
	slices.SortStableFunc(kept, func(a, b *sequence) int { return b.weight - a.weight })
	for i := range slices.Backward(kept) {
		if rest := slices.Concat(kept[:i], kept[i+1:]); r.aggregation.Of(r.measure(rest)) == r.bestScore {
			kept = rest
		}
	}
	return kept
}
