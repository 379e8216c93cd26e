package criticality

import (
	"context"
	"math"
	"slices"
)

// The discount by default, and the highest, which bounds the sweeps.
const (
	DefaultDiscount = 0.9
	MaxDiscount     = 0.99
)

// Values is what the components have learned. A value is a discounted sum of risks.
type Values struct {
	*Graph
	// Sweeps is the most passes over the moves that any component needed.
	Sweeps int
	// q has, for each component and move, the value of the component's own action in that state.
	q [][]float64
}

// Learn gives each component a Q-learner over joint states and its own actions. A component
// cannot tell what the others will do, so the moves that hold its action count as equally likely.
func Learn(ctx context.Context, g *Graph, discount float64) (*Values, error) {
	v := &Values{Graph: g}
	for component := range g.Components {
		l := newLearner(g, component)
		for sweeps, settled := 1, false; !settled; sweeps++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			settled, v.Sweeps = l.sweep(discount), max(v.Sweeps, sweeps)
		}
		q := make([]float64, len(g.moves))
		for m, entry := range l.entry {
			q[m] = l.table[entry]
		}
		v.q = append(v.q, q)
	}
	return v, nil
}

type learner struct {
	*Graph
	// table has an entry for each state and own action, a state's from start[state] on.
	table []float64
	start []int32
	// entry and rate go by move. The n-th outcome of an entry has the rate 1/n, which averages them.
	entry []int32
	rate  []float64
	best  []float64
}

func newLearner(g *Graph, component int) *learner {
	l := &learner{Graph: g, entry: make([]int32, len(g.moves)), rate: make([]float64, len(g.moves)), best: make([]float64, g.states())}
	var outcomes []int
	latest := slices.Repeat([]int32{none}, len(g.Actions)+1)
	for state := range g.states() {
		l.start = append(l.start, int32(len(outcomes)))
		for m := g.first[state]; m < g.first[state+1]; m++ {
			entry := &latest[g.parts[component][m]+1]
			if *entry < l.start[state] {
				*entry, outcomes = int32(len(outcomes)), append(outcomes, 0)
			}
			outcomes[*entry]++
			l.entry[m], l.rate[m] = *entry, 1/float64(outcomes[*entry])
		}
	}
	l.start, l.table = append(l.start, int32(len(outcomes))), make([]float64, len(outcomes))
	return l
}

// sweep replays every move, far states first, and reports whether the values have settled.
func (l *learner) sweep(discount float64) bool {
	const precision = 1e-10
	change, largest := 0.0, 0.0
	for state := l.states() - 1; state >= 0; state-- {
		for m := l.first[state]; m < l.first[state+1]; m++ {
			// The conversions keep a processor from fusing operations, and so rounding otherwise.
			q, target := &l.table[l.entry[m]], l.moves[m].risk+float64(discount*l.best[l.moves[m].to])
			if l.rate[m] == 1 {
				*q = target
			} else {
				*q += float64(l.rate[m] * (target - *q))
			}
		}
		if own := l.table[l.start[state]:l.start[state+1]]; len(own) > 0 {
			best := slices.Max(own)
			change, largest, l.best[state] = max(change, math.Abs(best-l.best[state])), max(largest, best), best
		}
	}
	return change <= precision*largest
}

// criticality is the value of a mutated move's mutated action.
func (v *Values) criticality(m int32) float64 {
	return v.q[v.Actions[v.moves[m].mutated].Component][m]
}

// share is the relevance of one component's part in a specified move: its own value plus its mutants'.
func (v *Values) share(component int, m int32) float64 {
	if v.parts[component][m] == none {
		return 0
	}
	total := v.q[component][m]
	for i, variant := range v.variants(m) {
		if v.Actions[variant.mutated].Component == component {
			total += v.criticality(m + 1 + int32(i))
		}
	}
	return total
}

// relevance is that of a joint decision: the sum of its parts'.
func (v *Values) relevance(m int32) (total float64) {
	for component := range v.Components {
		total += v.share(component, m)
	}
	return total
}
