package estimate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
)

// fitClusters gives a tilt for the whole elite, and one for each of at most so many clusters of it.
func (g grid) fitClusters(elite []*trace, shares []float64, most int, random *rand.Rand) []tilt {
	tilts := []tilt{g.fit(elite, shares)}
	if count := min(most, len(elite)/clusterSize); count > 1 {
		for _, cluster := range g.cluster(elite, shares, count, random) {
			tilts = append(tilts, g.fit(cluster, shares))
		}
	}
	return tilts
}

// fit is a step of the cross-entropy method: the tilt nearest to the nominal distribution of
// the elite. Whatever it returns, the estimate stays unbiased.
func (g grid) fit(elite []*trace, shares []float64) tilt {
	weights := softWeights(elite, shares)
	if g.slides {
		g.stretches = g.runUp(g.sum(elite, weights))
	}
	sums, fitted := g.sum(elite, weights), g.neutral()
	if g.finite {
		g.fitFactors(fitted.shift, sums.seen, sums.expected)
	} else {
		g.fitMeans(fitted.shift, sums.seen, sums.expected)
		g.fitSpreads(fitted.spread, elite, weights)
	}
	return fitted
}

func (g grid) sum(elite []*trace, weights []float64) (sums tally) {
	sums.reset(g.cells())
	for i, t := range elite {
		own := g.tallyOf(t)
		for cell := range own.seen {
			sums.seen[cell] += weights[i] * own.seen[cell]
			sums.expected[cell] += weights[i] * own.expected[cell]
		}
	}
	return sums
}

// softWeights caps the largest weights, lest a few episodes decide, and scales them to sum to
// their effective number.
func softWeights(elite []*trace, shares []float64) []float64 {
	weights := make([]float64, len(elite))
	for i, t := range elite {
		weights[i] = logWeight(shares, t.logRatios)
	}
	ceiling := slices.Sorted(slices.Values(weights))[len(elite)-int(math.Sqrt(float64(len(elite))))]
	sum, squares := 0.0, 0.0
	for i := range weights {
		weights[i] = math.Exp(min(weights[i]-ceiling, 0))
		sum, squares = sum+weights[i], squares+weights[i]*weights[i]
	}
	for i := range weights {
		weights[i] *= sum / squares
	}
	return weights
}

// column sums an action's cells over the whole episode.
func (g grid) column(cells []float64, action int) (sum float64) {
	for cell := action; cell < len(cells); cell += g.width {
		sum += cells[cell]
	}
	return sum
}

// fitFactors compares how often actions were taken with how often they nominally would be. A
// stretch departs from its action's overall factor only on the evidence of several events.
func (g grid) fitFactors(factors, seen, expected []float64) {
	const overallPrior, stretchPrior = 0.5, 8
	for action := range g.width {
		count, usual := g.column(seen, action), g.column(expected, action)
		overall := (count + overallPrior) / (usual + overallPrior)
		if count > usual+2*math.Sqrt(usual) && count >= 1 {
			// For a rare action, the prior would outweigh all that is expected.
			overall = count / max(usual, 1e-100)
		}
		for cell := action; cell < len(factors); cell += g.width {
			factors[cell] = (seen[cell] + stretchPrior) / (expected[cell] + stretchPrior/overall)
		}
	}
}

// fitMeans shrinks each stretch towards its field's mean, and that towards 0, by as much as
// noise explains: in a long episode, noise in every cell would ruin the weights.
func (g grid) fitMeans(means, sums, counts []float64) {
	for field := range g.width {
		count := g.column(counts, field)
		if count == 0 {
			continue
		}
		overall, scatter, stretches := g.column(sums, field)/count, 0.0, 0.0
		for cell := field; cell < len(means); cell += g.width {
			if counts[cell] > 0 {
				gap := sums[cell]/counts[cell] - overall
				scatter, stretches = scatter+counts[cell]*gap*gap, stretches+1
			}
		}
		variance := max(scatter-stretches, 0) / count
		overall *= count * overall * overall / (count*overall*overall + 1)
		for cell := field; cell < len(means); cell += g.width {
			means[cell] = (overall + variance*sums[cell]) / (1 + variance*counts[cell])
		}
	}
}

// fitSpreads narrows only where the elite clearly is narrower than the nominal. Below the safe
// spread the weights' variance can be infinite, so there it keeps several times the elite's width.
func (g grid) fitSpreads(spreads []float64, elite []*trace, weights []float64) {
	const fewest, safe, slack, narrowest = 10, 0.75, 4, 1e-9
	for cell := range spreads {
		var n, mean, squares float64
		for i := range elite {
			if t := g.tallyOf(elite[i]); t.expected[cell] > 0 && weights[i] > 0 {
				score := t.seen[cell] / t.expected[cell]
				n += weights[i]
				gap := score - mean
				mean += weights[i] * gap / n
				squares += weights[i] * gap * (score - mean) * t.expected[cell]
			}
		}
		if n >= fewest {
			deviation := math.Sqrt(squares / (n - 1))
			spreads[cell] = min(max(deviation*(1+1.5/math.Sqrt(n)), min(slack*deviation, safe), narrowest), 1)
		}
	}
}

// cluster splits the elite by k-means, so that separate ways to fail each get a tilt: one
// tilt would settle between them, or on one alone.
func (g grid) cluster(elite []*trace, shares []float64, count int, random *rand.Rand) [][]*trace {
	const passes = 6
	points := make([][]float64, len(elite))
	for i, t := range elite {
		seen := g.tallyOf(t).seen
		if points[i] = seen; g.finite {
			points[i] = make([]float64, g.width)
			for action := range g.width {
				points[i][action] = math.Sqrt(g.column(seen, action))
			}
		}
	}
	centres := [][]float64{slices.Clone(points[random.IntN(len(points))])}
	for len(centres) < count {
		// Each further centre is drawn by its squared distance from the others. For every other
		// one the weight counts too, which is high where the proposal neglects a way to fail.
		total, drawn := 0.0, points[0]
		for i, point := range points {
			_, gap := nearest(centres, point)
			if len(centres)%2 == 1 {
				gap *= math.Exp(logWeight(shares, elite[i].logRatios))
			}
			if total += gap; random.Float64()*total < gap {
				drawn = point
			}
		}
		centres = append(centres, slices.Clone(drawn))
	}
	clusters, homes := make([][]*trace, count), make([]int, len(points))
	for range passes {
		clear(clusters)
		for i, point := range points {
			homes[i], _ = nearest(centres, point)
		}
		for i, home := range homes {
			clusters[home] = append(clusters[home], elite[i])
			for j, value := range points[i] {
				centres[home][j] += (value - centres[home][j]) / float64(len(clusters[home]))
			}
		}
	}
	return slices.DeleteFunc(clusters, func(c []*trace) bool { return len(c) == 0 })
}

func nearest(centres [][]float64, point []float64) (index int, least float64) {
	least = math.Inf(1)
	for i, centre := range centres {
		if gap := numeric.SquaredGap(point, centre); gap < least {
			index, least = i, gap
		}
	}
	return index, least
}
