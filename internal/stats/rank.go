package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Exceeds is the probability that a value drawn from a is above one drawn from b, with
// a tie counting as half.
func Exceeds(a, b []float64) Estimate {
	return bootstrap(func(s [][]float64) float64 {
		return float64(halfWins(s[0], s[1])) / float64(2*len(a)*len(b))
	}, a, b)
}

// halfWins counts, over all pairs from two sorted samples, 2 where a's is above and 1 for a tie.
func halfWins(a, b []float64) (total int) {
	below, upTo := 0, 0
	for _, value := range a {
		for below < len(b) && b[below] < value {
			below++
		}
		for upTo < len(b) && b[upTo] <= value {
			upTo++
		}
		total += below + upTo
	}
	return total
}

// exactUpTo is the most values for which RankTest counts every way to split them.
const exactUpTo = 60

// RankTest is the two-sided p-value of the Mann-Whitney test: the share of all ways to
// split the pooled values that are as lopsided as a and b are.
func RankTest(a, b []float64) float64 {
	pooled := slices.Sorted(slices.Values(slices.Concat(a, b)))
	// Doubled, the ranks that ties share are whole numbers.
	ranks := make([]int, len(pooled))
	for i := range pooled {
		ranks[i] = halfWins(pooled[i:i+1], pooled)
	}
	expected := len(a) * len(pooled)
	distance := math.Abs(float64(halfWins(slices.Sorted(slices.Values(a)), pooled) - expected))
	if distance == 0 {
		return 1
	}
	if len(pooled) > exactUpTo {
		squares, n := 0.0, float64(len(pooled))
		for _, rank := range ranks {
			squares += (float64(rank) - n) * (float64(rank) - n)
		}
		deviation := math.Sqrt(squares * float64(len(a)*len(b)) / (n * (n - 1)))
		return 2 * distuv.UnitNormal.CDF(-(distance-1)/deviation)
	}
	ways, extreme := waysToSum(ranks, len(a)), 0.0
	for sum, count := range ways {
		if math.Abs(float64(sum-expected)) >= distance {
			extreme += count
		}
	}
	return extreme / floats.Sum(ways)
}

// waysToSum counts, for each total, the choices of size ranks that add up to it.
func waysToSum(ranks []int, size int) []float64 {
	width := 2*len(ranks)*size + 1
	ways := make([][]float64, size+1)
	for chosen := range ways {
		ways[chosen] = make([]float64, width)
	}
	ways[0][0] = 1
	for _, rank := range ranks {
		for chosen := size; chosen > 0; chosen-- {
			floats.Add(ways[chosen][rank:], ways[chosen-1][:width-rank])
		}
	}
	return ways[size]
}
