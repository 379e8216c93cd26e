// Package stats summarises the few, skewed results that repeated runs give.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// Confidence is that of every interval.
	Confidence = 0.95
	resamples  = 4000
)

// Estimate is a figure and its interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// IQM is the mean of what is left of a sample without its lowest and its highest
// quarter, each rounded down to whole values. The sample must not be empty.
func IQM(sample []float64) Estimate {
	return bootstrap(func(s [][]float64) float64 { return sortedIQM(s[0]) }, sample)
}

func sortedIQM(sorted []float64) float64 {
	cut := len(sorted) / 4
	return stat.Mean(sorted[cut:len(sorted)-cut], nil)
}

// Ratio divides the IQM of a by that of b. It is nil unless b's is clearly above zero.
func Ratio(a, b []float64) *Estimate {
	if IQM(b).Low <= 0 {
		return nil
	}
	ratio := bootstrap(func(s [][]float64) float64 {
		if divisor := sortedIQM(s[1]); divisor > 0 {
			return sortedIQM(s[0]) / divisor
		}
		return math.Inf(1)
	}, a, b)
	if math.IsInf(ratio.High, 0) {
		return nil
	}
	return &ratio
}

// bootstrap gives a percentile interval, resampling each sample by itself. The statistic
// gets them sorted. The seed is fixed, so the same values always give the same interval.
func bootstrap(statistic func(sorted [][]float64) float64, samples ...[]float64) Estimate {
	sorted, drawn, longest := make([][]float64, len(samples)), make([][]float64, len(samples)), 0
	for i, sample := range samples {
		sorted[i], longest = slices.Sorted(slices.Values(sample)), max(longest, len(sample))
	}
	random, counts, values := rand.New(rand.NewPCG(1, 1)), make([]int, longest), make([]float64, resamples)
	for r := range values {
		for i, sample := range sorted {
			drawn[i] = resample(drawn[i][:0], sample, counts, random)
		}
		values[r] = statistic(drawn)
	}
	slices.Sort(values)
	const tail = (1 - Confidence) / 2
	return Estimate{statistic(sorted), stat.Quantile(tail, stat.Empirical, values, nil), stat.Quantile(1-tail, stat.Empirical, values, nil)}
}

// resample counts how often each value is drawn, which keeps the order without sorting.
func resample(into, sorted []float64, counts []int, random *rand.Rand) []float64 {
	clear(counts)
	for range sorted {
		counts[random.IntN(len(sorted))]++
	}
	for i, value := range sorted {
		for range counts[i] {
			into = append(into, value)
		}
	}
	return into
}
