package component

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// MaxCandidates is the most configurations to sample from, since all pairs are compared.
const MaxCandidates = 20_000

// Sampling says which configurations to choose.
type Sampling struct {
	Count int
	// Close chooses configurations that are alike, instead of distant ones.
	Close bool
	// LastTwo measures a candidate against the last two chosen, as the paper does, instead of against all.
	LastTwo bool
	// PaperWeight weighs structure as the paper does, which gives 0 unless the sizes differ by two or more.
	PaperWeight bool
}

// Sample starts from the most distant pair and keeps adding the farthest configuration, or does the
// opposite. They come in the order of choosing, and ties go to the earlier.
func (m *Model) Sample(ctx context.Context, from []Configuration, how Sampling) ([]Configuration, error) {
	switch {
	case how.Count < 1 || how.Count > len(from):
		return nil, LimitError(fmt.Sprintf("cannot sample %d of %d configurations", how.Count, len(from)))
	case len(from) > MaxCandidates:
		return nil, LimitError(fmt.Sprintf("sampling compares all pairs, so it takes at most %d configurations, not %d", MaxCandidates, len(from)))
	}
	profiles, sign := m.profiles(from), 1.0
	if how.Close {
		sign = -1
	}
	gain := func(a, b int) float64 { return sign * profiles[a].distance(profiles[b], how.PaperWeight) }
	pair, best := [2]int{}, math.Inf(-1)
	for a := 0; a < len(from) && ctx.Err() == nil; a++ {
		for b := a + 1; b < len(from); b++ {
			if g := gain(a, b); g > best {
				pair, best = [2]int{a, b}, g
			}
		}
	}
	var chosen []Configuration
	taken, last := make([]bool, len(from)), make([]float64, len(from))
	merit := slices.Repeat([]float64{math.Inf(1)}, len(from))
	for next := pair[0]; len(chosen) < how.Count && ctx.Err() == nil; {
		newest := next
		chosen, taken[newest], best = append(chosen, from[newest]), true, math.Inf(-1)
		for i := range from {
			g := gain(newest, i)
			if merit[i] = min(merit[i], g); how.LastTwo {
				merit[i], last[i] = last[i]+g, g
			}
			if !taken[i] && merit[i] > best {
				next, best = i, merit[i]
			}
		}
	}
	return chosen, ctx.Err()
}

// Spread describes the distances between all pairs of some configurations.
type Spread struct {
	Least float64 `json:"least"`
	Mean  float64 `json:"mean"`
	Most  float64 `json:"most"`
}

// Spread is all zero for fewer than two configurations.
func (m *Model) Spread(of []Configuration, paperWeight bool) Spread {
	if len(of) < 2 {
		return Spread{}
	}
	profiles, s := m.profiles(of), Spread{Least: math.Inf(1)}
	for i, a := range profiles {
		for _, b := range profiles[:i] {
			d := a.distance(b, paperWeight)
			s = Spread{min(s.Least, d), s.Mean + d, max(s.Most, d)}
		}
	}
	s.Mean /= float64(len(of) * (len(of) - 1) / 2)
	return s
}
