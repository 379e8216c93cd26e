package estimate

import (
	"math"
	"slices"
)

// A failure that can come at any step needs a tilt for each, and the few that clusters find would
// leave the other steps out unnoticed. A sliding tilt is the run-up to a failure, placed so as
// to end at a step that is drawn uniformly.

// sliding is the grid whose rows are the steps of a run-up. It ends within the longest episode
// seen, since the horizon may be absent, or far beyond where episodes end by themselves.
func (g grid) sliding(longest int64) grid {
	g.slides, g.horizon = true, int(max(longest, 1))
	return g
}

// runUp is how many of the latest steps depart from the nominal by more than noise would, by
// Pearson's statistic. Tilting the steps before them would only scatter the weights.
func (g grid) runUp(sums tally) (steps int) {
	excess, most := 0.0, math.Inf(-1)
	for back := 1; back <= g.stretches; back++ {
		cells := 0.0
		for cell := (g.stretches - back) * g.width; cell < (g.stretches-back+1)*g.width; cell++ {
			if gap, expected := sums.seen[cell], sums.expected[cell]; expected > 0 {
				if g.finite {
					gap -= expected
				}
				excess, cells = excess+gap*gap/expected, cells+1
			}
		}
		if excess -= cells + math.Sqrt(2*cells); excess > most {
			steps, most = back, excess
		}
	}
	return steps
}

// rowBefore is the first cell of a step in a run-up that ends at another, if it is in it.
func (g grid) rowBefore(end, step int) (row int, within bool) {
	return (g.stretches - 1 - (end - step)) * g.width, step <= end && end-step < g.stretches
}

// slide follows a sliding tilt's likelihood over the nominal, for every end at once. All is in logarithms.
type slide struct {
	// open has the run-ups under way, the next to end first. Closed sums those that are over.
	open   []float64
	closed float64
	steps  int
}

func (s *slide) reset(g grid) {
	*s = slide{open: zeros(s.open, g.stretches), closed: math.Inf(-1)}
}

// add takes in a step, given its ratio in each row of the tilt.
func (s *slide) add(g grid, logRatio func(row int) float64) {
	open := s.underWay(g)
	for ahead := range open {
		row, _ := g.rowBefore(ahead, 0)
		open[ahead] += logRatio(row)
	}
	if len(open) > 0 {
		s.closed = max(s.closed, open[0]) + math.Log1p(math.Exp(-math.Abs(s.closed-open[0])))
		s.open[copy(s.open, s.open[1:])] = 0
	}
	s.steps++
}

func (s *slide) underWay(g grid) []float64 {
	return s.open[:min(len(s.open), max(g.horizon-s.steps, 0))]
}

// logRatio is the mean over all ends. Those whose run-up has not begun are nominal so far.
func (s *slide) logRatio(g grid) float64 {
	open, highest := s.underWay(g), max(s.closed, slices.Max(s.open))
	sum := math.Exp(s.closed-highest) + float64(max(g.horizon-s.steps-len(open), 0))*math.Exp(-highest)
	for _, logRatio := range open {
		sum += math.Exp(logRatio - highest)
	}
	return highest + math.Log(sum/float64(g.horizon))
}
