package estimate

import (
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestASlideIsTheMeanOverAllEnds(t *testing.T) {
	random := env.NewRandom(1, "slides")
	for range 200 {
		g := grid{width: 1, horizon: 1 + random.IntN(12), slides: true}
		g.stretches = 1 + random.IntN(g.horizon)
		var s slide
		s.reset(g)
		byEnd, byRow := make([]float64, g.horizon), make([]float64, g.stretches)
		// An episode with no horizon of its own can outlast the grid's.
		for step := range g.horizon + 2 {
			for row := range byRow {
				byRow[row] = 5 * random.NormFloat64()
			}
			s.add(g, func(row int) float64 { return byRow[row] })
			mean := 0.0
			for end := range byEnd {
				if row, within := g.rowBefore(end, step); within {
					byEnd[end] += byRow[row]
				}
				mean += math.Exp(byEnd[end]) / float64(g.horizon)
			}
			if got := s.logRatio(g); !(math.Abs(got-math.Log(mean)) < 1e-9) {
				t.Fatalf("%+v, step %d: got %g, want %g", g, step, got, math.Log(mean))
			}
		}
	}
}

func TestARunUpLeavesOutTheNoiseBeforeIt(t *testing.T) {
	g := grid{width: 1, stretches: 6, slides: true}
	sums := tally{seen: []float64{11, -8, 13, 60, 2, 150}, expected: []float64{100, 100, 100, 100, 100, 100}}
	if steps := g.runUp(sums); steps != 3 {
		t.Errorf("got %d steps, want 3", steps)
	}
}
