package influence

import (
	"math"
	"slices"
)

// predictor gives the trust that follows some weather.
type predictor func(weather *[inputs]float32) float32

// heuristic is what a rule may look at. Each rule is fitted to one kind of plant as a table
// of medians, which have the least absolute error, over quantiles of its two clues.
type heuristic func(weather *[inputs]float32) (clues [2]float32)

func constant(*[inputs]float32) [2]float32 { return [2]float32{} }

func presentWeather(weather *[inputs]float32) [2]float32 { return [2]float32(weather[inputs-2:]) }

func recentVariance(weather *[inputs]float32) (variances [2]float32) {
	var means [2]float32
	for i, value := range weather {
		means[i%2] += value / History
	}
	for i, value := range weather {
		variances[i%2] += (value - means[i%2]) * (value - means[i%2]) / History
	}
	return variances
}

// fit takes the numbers of bins that do best on the last fifth of the examples.
func (h heuristic) fit(examples []example) predictor {
	sizes := []int{1, 2, 4, 8, 16, 32, 64}
	cut := len(examples) * 4 / 5
	sorted := h.sortedClues(examples[:cut])
	best, least := [2]int{}, math.Inf(1)
	for _, first := range sizes {
		for _, second := range sizes {
			bins := [2]int{first, second}
			if err := absoluteError(h.tabulate(examples[:cut], sorted, bins), examples[cut:]); err < least {
				best, least = bins, err
			}
		}
	}
	return h.tabulate(examples, h.sortedClues(examples), best)
}

func (h heuristic) sortedClues(examples []example) (sorted [2][]float32) {
	for i := range sorted {
		for j := range examples {
			sorted[i] = append(sorted[i], h(&examples[j].weather)[i])
		}
		slices.Sort(sorted[i])
	}
	return sorted
}

func (h heuristic) tabulate(examples []example, sorted [2][]float32, bins [2]int) predictor {
	var edges [2][]float32
	for i, count := range bins {
		for bin := 1; bin < count; bin++ {
			edges[i] = append(edges[i], sorted[i][len(examples)*bin/count])
		}
	}
	cellOf := func(weather *[inputs]float32) int {
		clues := h(weather)
		first, _ := slices.BinarySearch(edges[0], clues[0])
		second, _ := slices.BinarySearch(edges[1], clues[1])
		return first*bins[1] + second
	}
	cells, all := make([][]float32, bins[0]*bins[1]), make([]float32, len(examples))
	for i := range examples {
		cell := cellOf(&examples[i].weather)
		cells[cell], all[i] = append(cells[cell], examples[i].trust), examples[i].trust
	}
	medians := slices.Repeat([]float32{median(all)}, len(cells))
	for cell, values := range cells {
		if len(values) > 0 {
			medians[cell] = median(values)
		}
	}
	return func(weather *[inputs]float32) float32 { return medians[cellOf(weather)] }
}

func median(values []float32) float32 {
	slices.Sort(values)
	return values[len(values)/2]
}

// absoluteError is summed over the examples.
func absoluteError(predict predictor, examples []example) (sum float64) {
	for i := range examples {
		sum += math.Abs(float64(predict(&examples[i].weather) - examples[i].trust))
	}
	return sum
}
