package agent

import (
	"slices"

	"github.com/gauntlet/gauntlet/internal/bitset"
)

// redundancy is the minimal-redundancy heuristic. For each choice of one provider for every
// need, it proposes the faults that remove other providers and none of the chosen.
type redundancy struct {
	needs [][][]int
	// mildFirst orders the faults, so that a set which proves too much gets far before it ends.
	mildFirst []int
	set, kept bitset.Set

	// Choice counts through the providers of each need, until it is Spent.
	Choice []int
	Spent  bool
}

func newRedundancy(m *moves) redundancy {
	faults := len(m.actions)
	r := redundancy{needs: m.needs, set: bitset.New(faults), kept: bitset.New(faults), Choice: make([]int, len(m.needs))}
	// A fault is the more severe the more it subsumes, and the more providers it removes.
	severity := make([]int, faults)
	for fault, subsumed := range m.subsumes {
		r.mildFirst, severity[fault] = append(r.mildFirst, fault), len(subsumed)
	}
	for _, fault := range slices.Concat(slices.Concat(m.needs...)...) {
		severity[fault]++
	}
	slices.SortStableFunc(r.mildFirst, func(a, b int) int { return severity[a] - severity[b] })
	return r
}

// next writes a set whose outcome is not yet known into path, or returns false if it finds
// none soon.
func (r *redundancy) next(path []int, known *lattice) ([]int, bool) {
	const mostTries = 64
	for try := 0; try < mostTries && !r.Spent; try++ {
		r.choose()
		for _, critical := range known.Critical {
			r.avoid(critical)
		}
		if r.set.Count() > 0 && !slices.ContainsFunc(known.Tolerated, r.set.Within) {
			return slices.DeleteFunc(append(path[:0], r.mildFirst...), func(fault int) bool { return !r.set.Has(fault) }), true
		}
	}
	return path, false
}

// choose fills the set for the present choice, and counts on.
func (r *redundancy) choose() {
	clear(r.set)
	clear(r.kept)
	// Shifting each need by those before it varies them all from the start, and misses no choice.
	shift := 0
	for need, providers := range r.needs {
		shift += r.Choice[need]
		r.kept.AddAll(providers[shift%len(providers)])
		for _, faults := range providers {
			r.set.AddAll(faults)
		}
	}
	for fault := r.kept.Take(); fault >= 0; fault = r.kept.Take() {
		r.set.Remove(fault)
	}
	for need, providers := range r.needs {
		if r.Choice[need] = (r.Choice[need] + 1) % len(providers); r.Choice[need] > 0 {
			return
		}
	}
	r.Spent = true
}

// avoid spares the most severe fault of a critical set, if the set holds all of it.
func (r *redundancy) avoid(critical bitset.Set) {
	for i := len(r.mildFirst) - 1; i >= 0 && critical.Within(r.set); i-- {
		if critical.Has(r.mildFirst[i]) {
			r.set.Remove(r.mildFirst[i])
		}
	}
}
