package reduce

import (
	"context"
	"math"
	"slices"
)

// ds3 is the sparse subset selection of Elhamifar, Sapiro and Sastry (2016), with the maximum
// norm. Its weight is a share of the one at which a single representative is left.
func (d costs) ds3(ctx context.Context, share float64) (c Clustering, err error) {
	// Rows of less than this part of the largest are what the relaxation leaves over.
	const significant = 0.1
	weight := share * d.largestWeight()
	if weight == 0 {
		return Clustering{Representatives: []int{0}, Converged: true}, nil
	}
	s := newSelection(d, weight)
	if c.Rounds, c.Converged, err = s.solve(ctx); err != nil {
		return c, err
	}
	largest := slices.Max(s.ceiling)
	for a, ceiling := range s.ceiling {
		if ceiling > significant*largest {
			c.Representatives = append(c.Representatives, a)
		}
	}
	return c, nil
}

// largestWeight is half the greatest distance from the medoid's costs to another sequence's.
func (d costs) largestWeight() float64 {
	totals, gaps := make([]float64, len(d)), make([]float64, len(d))
	for _, row := range d {
		for a, cost := range row {
			totals[a] += float64(cost)
		}
	}
	medoid := slices.Index(totals, slices.Min(totals))
	for _, row := range d {
		for a, cost := range row {
			gaps[a] += math.Abs(float64(cost - row[medoid]))
		}
	}
	return slices.Max(gaps) / 2
}

// selection is the state of ADMM, which alternates between assignments that sum to 1 for each
// target and ones that use few representatives. A pair stays at exactly zero until its target's
// price passes its cost, so only those that it has passed are stored.
type selection struct {
	d       costs
	targets []target
	// penalty is ADMM's, and excess the norm's weight in units of it.
	penalty, excess float32
	// ceiling is each representative's largest assignment.
	ceiling []float32
	// above and count are scratch for finding the ceilings, and offers for the prices.
	above, count, offers []float32
}

type target struct {
	pairs []pair
	// unstored is the least cost among the pairs left out. It and price are in units of the penalty.
	unstored, price float32
}

// pair's sum is the assignment plus its multiplier: the part below the representative's ceiling
// is the former, and the rest the latter.
type pair struct {
	representative int32
	cost, sum      float32
}

func newSelection(d costs, weight float64) *selection {
	n := len(d)
	excess := max(1, float32(n)/100)
	return &selection{
		d: d, targets: make([]target, n), penalty: float32(weight) / excess, excess: excess,
		ceiling: make([]float32, n), above: make([]float32, n), count: make([]float32, n), offers: make([]float32, n),
	}
}

func (s *selection) solve(ctx context.Context) (rounds int, converged bool, err error) {
	const tolerance = 1e-7
	for b := range s.targets {
		s.store(b, 0)
	}
	for !converged && rounds < mostRounds && ctx.Err() == nil {
		// The change is the gap between the two assignments, of which the mean counts.
		change := 0.0
		for b := range s.targets {
			change += s.assign(b)
		}
		s.lowerCeilings()
		rounds, converged = rounds+1, change < tolerance*float64(len(s.d)*len(s.d))
	}
	return rounds, converged, ctx.Err()
}

// store adds a target's pairs up to a cost.
func (s *selection) store(b int, upTo float32) {
	t := &s.targets[b]
	from := t.unstored
	t.unstored = math.MaxFloat32
	for a, cost := range s.d[b] {
		if cost /= s.penalty; cost > upTo {
			t.unstored = min(t.unstored, cost)
		} else if cost >= from {
			t.pairs = append(t.pairs, pair{representative: int32(a), cost: cost})
		}
	}
}

// lesser and positive avoid the branches that the data would mispredict.
func lesser(x, y float32) float32 {
	return math.Float32frombits(min(math.Float32bits(x), math.Float32bits(y)))
}

func positive(x float32) (part, one float32) {
	bits := int32(math.Float32bits(x))
	mask := uint32(^(bits >> 31))
	return math.Float32frombits(uint32(bits) & mask), math.Float32frombits(math.Float32bits(1) & mask)
}

// assign projects a target's assignments on the simplex.
func (s *selection) assign(b int) (change float64) {
	t := &s.targets[b]
	for {
		offers := s.offers[:len(t.pairs)]
		for i, p := range t.pairs {
			kept := lesser(p.sum, s.ceiling[p.representative])
			offers[i] = kept + kept - p.sum - p.cost
		}
		if t.price = priceOf(offers, t.price); t.price <= t.unstored {
			break
		}
		s.store(b, t.unstored+(t.price-t.unstored)/4)
	}
	total := float32(0)
	for i := range t.pairs {
		p := &t.pairs[i]
		assigned, _ := positive(s.offers[i] + t.price)
		step := assigned - lesser(p.sum, s.ceiling[p.representative])
		p.sum, _ = positive(p.sum + step)
		total += math.Float32frombits(math.Float32bits(step) &^ (1 << 31))
	}
	return float64(total)
}

// mostNewtonSteps guards against rounding. From the last round's value, two are the rule.
const mostNewtonSteps = 50

// priceOf finds what must be added to the offers for their positive parts to sum to 1.
func priceOf(offers []float32, price float32) float32 {
	before := float32(-1)
	for range mostNewtonSteps {
		var sum, count float32
		for _, offer := range offers {
			part, one := positive(offer + price)
			sum, count = sum+part, count+one
		}
		switch count {
		case before:
			return price
		case 0:
			price, before = 1-slices.Max(offers), -1
		default:
			price, before = price+(1-sum)/count, count
		}
	}
	return price
}

// lowerCeilings is the norm's proximal step: each ceiling cuts the same excess off its sums.
func (s *selection) lowerCeilings() {
	const settled = 1e-5
	for range mostNewtonSteps {
		clear(s.above)
		clear(s.count)
		for b := range s.targets {
			for _, p := range s.targets[b].pairs {
				part, one := positive(p.sum - s.ceiling[p.representative])
				s.above[p.representative] += part
				s.count[p.representative] += one
			}
		}
		moved := false
		for a, old := range s.ceiling {
			s.ceiling[a] = max(0, old+(s.above[a]-s.excess)/max(s.count[a], 1))
			moved = moved || math.Abs(float64(s.ceiling[a]-old)) > settled
		}
		if !moved {
			return
		}
	}
}
