package influence

import (
	"cmp"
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

// finest is the most bins of a clue. Fewer bins are made by joining neighbours.
const finest = 64

// spot is an example's finest bin for each clue.
type spot [2]uint8

// survey is what all tables of some examples share.
type survey struct {
	heuristic
	edges [2][finest - 1]float32
	// byTrust is sorted, so that a cell's median is found by counting.
	byTrust []placed
}

type placed struct {
	spot
	trust float32
}

// table has a median for each cell of bins[0] by bins[1].
type table struct {
	bins    [2]int
	medians []float32
}

// fit takes the numbers of bins that do best on the last fifth of the examples.
func (h heuristic) fit(examples []example) predictor {
	cut := len(examples) * 4 / 5
	early := h.survey(examples[:cut])
	late := early.place(examples[cut:])
	best, least := [2]int{}, math.Inf(1)
	for first := 1; first <= finest; first *= 2 {
		for second := 1; second <= finest; second *= 2 {
			t, sum := early.tabulate([2]int{first, second}), 0.0
			for _, p := range late {
				sum += math.Abs(float64(t.medians[t.cell(p.spot)] - p.trust))
			}
			if sum < least {
				best, least = t.bins, sum
			}
		}
	}
	all := h.survey(examples)
	t := all.tabulate(best)
	return func(weather *[inputs]float32) float32 { return t.medians[t.cell(all.spotOf(weather))] }
}

func (h heuristic) survey(examples []example) *survey {
	s, clues := &survey{heuristic: h}, make([]float32, len(examples))
	for i := range s.edges {
		for j := range examples {
			clues[j] = h(&examples[j].weather)[i]
		}
		slices.Sort(clues)
		for bin := 1; bin < finest; bin++ {
			s.edges[i][bin-1] = clues[len(clues)*bin/finest]
		}
	}
	s.byTrust = s.place(examples)
	slices.SortFunc(s.byTrust, func(a, b placed) int { return cmp.Compare(a.trust, b.trust) })
	return s
}

func (s *survey) spotOf(weather *[inputs]float32) (at spot) {
	for i, clue := range s.heuristic(weather) {
		bin, _ := slices.BinarySearch(s.edges[i][:], clue)
		at[i] = uint8(bin)
	}
	return at
}

func (s *survey) place(examples []example) []placed {
	all := make([]placed, len(examples))
	for i := range examples {
		all[i] = placed{s.spotOf(&examples[i].weather), examples[i].trust}
	}
	return all
}

// tabulate gives an empty cell the median of all examples.
func (s *survey) tabulate(bins [2]int) table {
	t := table{bins, slices.Repeat([]float32{s.byTrust[len(s.byTrust)/2].trust}, bins[0]*bins[1])}
	sizes, passed := make([]int, len(t.medians)), make([]int, len(t.medians))
	for _, p := range s.byTrust {
		sizes[t.cell(p.spot)]++
	}
	for _, p := range s.byTrust {
		cell := t.cell(p.spot)
		if passed[cell] == sizes[cell]/2 {
			t.medians[cell] = p.trust
		}
		passed[cell]++
	}
	return t
}

func (t *table) cell(at spot) int {
	return int(at[0])*t.bins[0]/finest*t.bins[1] + int(at[1])*t.bins[1]/finest
}

// absoluteError is summed over the examples.
func absoluteError(predict predictor, examples []example) (sum float64) {
	for i := range examples {
		sum += math.Abs(float64(predict(&examples[i].weather) - examples[i].trust))
	}
	return sum
}
