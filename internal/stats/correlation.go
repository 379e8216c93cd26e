package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Spearman is the correlation of the ranks of paired values, ties sharing theirs. It is
// undefined if either side never varies.
func Spearman(a, b []float64) (correlation float64, defined bool) {
	correlation = stat.Correlation(sharedRanks(a), sharedRanks(b), nil)
	return correlation, !math.IsNaN(correlation)
}

func sharedRanks(values []float64) []float64 {
	sorted, ranks := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, value := range values {
		below, _ := slices.BinarySearch(sorted, value)
		upTo, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
		ranks[i] = float64(below+upTo) / 2
	}
	return ranks
}
