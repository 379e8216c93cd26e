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
		g.stretches = 1 + random.IntN(12)
		var s slide
		s.reset(g)
		byEnd, byRow := make([]float64, g.horizon), make([]float64, g.stretches)
		// An episode can outlast those that the grid was made for.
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

func TestRunUpsSpanEpisodesThatEndByThemselves(t *testing.T) {
	const steps = 150
	toy := burst(steps)
	move := toy.move
	toy.move = func(w *walker, action env.Action, out *env.State) {
		if move(w, action, out); w.steps == steps {
			out.End = env.Terminated
		}
	}
	endless := env.Copies(&toy.spec, 1, func() env.Lane { return &walker{toy: &toy} })
	for _, game := range []env.Game{endless, env.WithHorizon(endless, 100_000)} {
		if p := run(t, game, quickly(toy)).Any; p.Status != Estimated || !covers(p, toy.exact) {
			t.Errorf("horizon %d: %s; exact %g", game.Spec().Horizon, p.Words(), toy.exact)
		}
	}
}
