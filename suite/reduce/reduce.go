// Package reduce picks from many sequences a few that find as much.
package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/bitset"
	"github.com/gauntlet/gauntlet/suite/labels"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// Method is a way to choose.
type Method string

// The methods. The first three are greedy covers, and only the first sees the kill matrix.
const (
	Kills    Method = "kills"
	Pairs    Method = "pairs"
	Labels   Method = "labels"
	DS3      Method = "ds3"
	Affinity Method = "affinity"
	Uniform  Method = "uniform"
)

// Methods lists them all, with those first that measured best.
var Methods = []Method{Kills, Pairs, Labels, DS3, Affinity, Uniform}

// Saw says what a method chooses by.
func (m Method) Saw() string {
	return cmp.Or(map[Method]string{Kills: "the kill matrix", Uniform: "nothing"}[m], "only labels")
}

const (
	// MaxClustered bounds the sequences for the methods that hold a number for each pair of them.
	MaxClustered = 8000
	// maxLabelPairs bounds, over all sequences, the pairs of labels that one passes.
	maxLabelPairs = 50_000_000
	// DefaultRegularisation is the middle of Reichstaller's (2020) range.
	DefaultRegularisation = 0.003
)

// ErrUnfit marks a method that cannot work with what it is given.
var ErrUnfit = errors.New("cannot reduce")

// Pick is the first steps of a sequence.
type Pick = mutation.Pick

// Pool is what there is to choose from.
type Pool struct {
	Names []string
	Steps []int
	// Failures titles the failure of each sequence that has one. Such a sequence is never cut.
	Failures map[int]string
	// Vectors has those of each sequence's steps, if the system has Labels.
	Labels  []string
	Vectors [][]labels.Vector
	// Matrix may be nil.
	Matrix *mutation.Matrix
}

// Budget limits a suite's cases, its steps or both. Zero is no limit.
type Budget struct {
	Size  int `json:"size,omitempty"`
	Steps int `json:"steps,omitempty"`
}

// left returns the steps and the cases that may be added to so many.
func (b Budget) left(cases, steps int) (room, places int) {
	return cmp.Or(b.Steps, math.MaxInt32) - steps, cmp.Or(b.Size, math.MaxInt32) - cases
}

// Options says how to choose.
type Options struct {
	Method Method
	Budget Budget
	Seed   int64
	// Preference is affinity propagation's, less the median similarity.
	Preference float64
	// Regularisation is DS3's, or zero for the default.
	Regularisation float64
}

// Choice is a reduced suite, with its most useful case first.
type Choice struct {
	Picks      []Pick
	Clustering *Clustering
}

// Clustering is what affinity propagation or DS3 found, before any budget.
type Clustering struct {
	Representatives []int `json:"-"`
	Count           int   `json:"representatives"`
	Rounds          int   `json:"rounds"`
	Converged       bool  `json:"converged"`
}

// Default returns the best method that the pool allows.
func (p *Pool) Default() Method {
	for _, method := range []Method{Kills, Pairs} {
		if p.Allows(method, Budget{}) == nil {
			return method
		}
	}
	return Labels
}

// Allows explains why a method cannot be used, if so.
func (p *Pool) Allows(method Method, budget Budget) error {
	switch {
	case method == Uniform && budget == Budget{}:
		return fmt.Errorf("%w by uniform sampling without a size or a number of steps", ErrUnfit)
	case method == Kills && p.Matrix == nil:
		return fmt.Errorf("%w by kills without a kill matrix", ErrUnfit)
	case method == Kills || method == Uniform:
		return nil
	case len(p.Labels) == 0:
		return fmt.Errorf("%w by %s: there are no labels", ErrUnfit, method)
	case method == Pairs && p.labelPairs() > maxLabelPairs:
		return fmt.Errorf("%w by pairs: the sequences pass more than the limit of %d million pairs of labels", ErrUnfit, maxLabelPairs/1_000_000)
	case (method == DS3 || method == Affinity) && len(p.Steps) > MaxClustered:
		return fmt.Errorf("%w %d sequences by %s: the limit is %d", ErrUnfit, len(p.Steps), method, MaxClustered)
	}
	return nil
}

// Choose reduces the pool.
func (p *Pool) Choose(ctx context.Context, o Options) (choice Choice, err error) {
	if err := p.Allows(o.Method, o.Budget); err != nil {
		return choice, err
	}
	random := env.NewRandom(o.Seed, "reduce").Rand
	switch o.Method {
	case Kills:
		choice.Picks = p.killGoals().cover(o.Budget, random)
	case Pairs, Labels:
		choice.Picks = p.labelGoals(o.Method == Pairs, o.Budget).cover(o.Budget, random)
	case Uniform:
		choice.Picks = p.sample(o.Budget, random)
	default:
		d, found := indexVectors(p.Vectors).dissimilarities(), Clustering{}
		if o.Method == DS3 {
			found, err = d.ds3(ctx, cmp.Or(o.Regularisation, DefaultRegularisation))
		} else {
			found, err = d.affinity(ctx, o.Preference, random)
		}
		if err != nil {
			return choice, err
		}
		found.Count = len(found.Representatives)
		choice = Choice{d.fit(found.Representatives, p.Steps, o.Budget), &found}
	}
	return choice, ctx.Err()
}

// sample takes the sequences in a random order, but for those that no longer fit.
func (p *Pool) sample(budget Budget, random *rand.Rand) (picks []Pick) {
	steps := 0
	for _, sequence := range random.Perm(len(p.Steps)) {
		if room, places := budget.left(len(picks), steps); places > 0 && p.Steps[sequence] <= room {
			picks, steps = append(picks, Pick{Sequence: sequence, Steps: p.Steps[sequence]}), steps+p.Steps[sequence]
		}
	}
	return picks
}

// passed is the union of a pick's vectors.
func (p *Pool) passed(picks ...Pick) labels.Vector {
	union := bitset.New(len(p.Labels))
	for _, pick := range picks {
		for _, vector := range p.Vectors[pick.Sequence][:pick.Steps] {
			union.Join(vector)
		}
	}
	return union
}

func (p *Pool) labelPairs() (pairs int) {
	for sequence, steps := range p.Steps {
		count := p.passed(Pick{Sequence: sequence, Steps: steps}).Count()
		pairs += count * count
	}
	return pairs
}
