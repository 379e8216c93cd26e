package reduce

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
)

const (
	mostRounds   = 3000
	stableRounds = 15
	damping      = 0.9
)

// affinity clusters by the similarity -d, with a preference that is offset from the median.
func (d costs) affinity(ctx context.Context, offset float64, random *rand.Rand) (Clustering, error) {
	d.roughen(float32(d.median()-offset), random)
	defer d.smooth()
	return d.propagate(ctx)
}

// roughen puts the cost of being an exemplar on the diagonal, and breaks ties, between which
// the messages would swing for ever.
func (d costs) roughen(own float32, random *rand.Rand) {
	for i, row := range d {
		row[i] = own
		for k := range row {
			row[k] += random.Float32() / 16
		}
	}
}

func (d costs) smooth() {
	for i, row := range d {
		for k, cost := range row {
			row[k] = float32(int32(cost))
		}
		row[i] = 0
	}
}

// propagate is Frey and Dueck's (2007) exchange of responsibilities and availabilities. A row
// gets one round's availabilities and the next one's responsibilities while it is in the cache.
func (d costs) propagate(ctx context.Context) (c Clustering, err error) {
	n := len(d)
	if n == 1 {
		return Clustering{Representatives: []int{0}, Converged: true}, nil
	}
	responsibility, availability := newSquare(n), newSquare(n)
	// support sums a column's own responsibility and the positive ones of the others.
	support, next := make([]float32, n), make([]float32, n)
	for stable := 0; ; c.Rounds++ {
		if err := ctx.Err(); err != nil {
			return c, err
		}
		var exemplars []int
		for i, row := range d {
			r, a := responsibility[i], availability[i]
			own := damp(a[i], support[i]-r[i])
			makeAvailable(a, r, support)
			if a[i] = own; own+r[i] > 0 {
				exemplars = append(exemplars, i)
			}
			makeResponsible(r, a, row, next)
			next[i] += min(r[i], 0)
		}
		support, next = next, support
		clear(next)
		if stable++; !slices.Equal(exemplars, c.Representatives) {
			stable, c.Representatives = 1, exemplars
		}
		if c.Converged = stable >= stableRounds && len(exemplars) > 0; c.Converged || c.Rounds == mostRounds {
			c.Representatives = d.recentre(exemplars)
			return c, nil
		}
	}
}

// damp's conversions forbid fused multiplication, which only some processors have.
func damp(old, fresh float32) float32 { return float32(damping*old) + float32((1-damping)*fresh) }

func makeAvailable(a, r, support []float32) {
	// Fading all the way to zero would pass through denormal numbers, which are slow.
	const nearlyZero = -1e-20
	r, support = r[:len(a)], support[:len(a)]
	for k, old := range a {
		fresh := support[k]
		if r[k] > 0 {
			fresh -= r[k]
		}
		if fresh > nearlyZero {
			fresh = nearlyZero
		}
		a[k] = damp(old, fresh)
	}
}

func makeResponsible(r, a, cost, support []float32) {
	r, a, support = r[:len(cost)], a[:len(cost)], support[:len(cost)]
	best, first, second := 0, float32(-math.MaxFloat32), float32(-math.MaxFloat32)
	for k := range cost {
		if appeal := a[k] - cost[k]; appeal > second {
			if second = appeal; appeal > first {
				best, first, second = k, appeal, first
			}
		}
	}
	for k := range cost {
		rival := first
		if k == best {
			rival = second
		}
		fresh := damp(r[k], -cost[k]-rival)
		if r[k] = fresh; fresh > 0 {
			support[k] += fresh
		}
	}
}

// recentre gives each exemplar's place to the member that represents its cluster best.
func (d costs) recentre(exemplars []int) (centres []int) {
	if len(exemplars) == 0 {
		return nil
	}
	members := make([][]int, len(d))
	for i, row := range d {
		home := i
		if _, is := slices.BinarySearch(exemplars, i); !is {
			home = leastBy(exemplars, func(k int) float64 { return float64(row[k]) })
		}
		members[home] = append(members[home], i)
	}
	for _, exemplar := range exemplars {
		centres = append(centres, leastBy(members[exemplar], func(k int) (sum float64) {
			for _, i := range members[exemplar] {
				sum += float64(d[i][k])
			}
			return sum
		}))
	}
	slices.Sort(centres)
	return centres
}

func leastBy(candidates []int, cost func(int) float64) int {
	return candidates[distance.Nearest(len(candidates), func(i int) float64 { return cost(candidates[i]) })]
}
