package estimate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// defensive is the least share of episodes that are nominal. No weight exceeds its inverse.
const defensive = 0.1

// grid has a cell for each action in each stretch of an episode.
type grid struct {
	finite                    bool
	width, stretches, horizon int
	slides                    bool
}

func newGrid(spec *env.Spec) grid {
	const mostCells, mostStretches = 1024, 64
	g := grid{finite: spec.Actions.Finite(), width: len(spec.Actions.Names) + len(spec.Actions.Box), horizon: cmp.Or(spec.Horizon, mostStretches)}
	g.stretches = max(min(g.horizon, mostStretches, mostCells/g.width), 1)
	return g
}

func (g grid) cells() int { return g.width * g.stretches }

func (g grid) tallyOf(t *trace) tally {
	if !g.slides {
		return t.whole
	}
	first := len(t.lately.seen) - g.cells()
	return tally{t.lately.seen[first:], t.lately.expected[first:]}
}

// row is the first cell of a step.
func (g grid) row(step int) int { return min(step*g.stretches/g.horizon, g.stretches-1) * g.width }

// tilt is one way of drawing a whole episode's disturbances.
type tilt struct {
	// shift has, for each cell, a factor on a finite action's probability or the mean of a
	// real one's score. Spread has the scores' deviations.
	shift, spread []float64
	// flat makes all finite actions that can occur equally likely.
	flat bool
	// grid says what the rows are: stretches of the episode, or the steps of a run-up.
	grid
	// follow is the chance of taking the policy's finite action, or how far the mean score
	// moves towards the policy's.
	follow float64
}

// neutral changes nothing.
func (g grid) neutral() tilt {
	ones := slices.Repeat([]float64{1}, g.cells())
	if g.finite {
		return tilt{shift: ones, grid: g}
	}
	return tilt{shift: make([]float64, g.cells()), spread: ones, grid: g}
}

// broad looks everywhere, for ways to fail that the margin does not lead to.
func (g grid) broad() tilt {
	t := g.neutral()
	t.flat = true
	for i := range t.spread {
		t.spread[i] = 2
	}
	return t
}

// led follows a policy, loosely to closely.
func (g grid) led() (tilts []tilt) {
	for _, follow := range []float64{0.1, 0.3, 0.6, 0.9} {
		t := g.neutral()
		t.follow = follow
		tilts = append(tilts, t)
	}
	return tilts
}

// factor is what multiplies a finite action's nominal chance, before they are made to sum to 1.
func (t *tilt) factor(cell int, chance float64) float64 {
	if t.flat {
		return 1 / max(chance, 1e-300)
	}
	return t.shift[cell]
}

func (t *tilt) total(row int, chances []float64) (total float64) {
	for i, chance := range chances {
		total += chance * t.factor(row+i, chance)
	}
	return total
}

// draw picks a finite action. Lead is the policy's, or -1.
func (t *tilt) draw(row int, chances []float64, lead int, random *rand.Rand) (action int) {
	if lead >= 0 && random.Float64() < t.follow {
		return lead
	}
	left := random.Float64() * t.total(row, chances)
	for i := 0; i < len(chances) && left >= 0; i++ {
		if chances[i] > 0 {
			action, left = i, left-chances[i]*t.factor(row+i, chances[i])
		}
	}
	return action
}

// logRatio says how much likelier draw makes an action than it nominally is.
func (t *tilt) logRatio(row int, chances []float64, lead, action int) float64 {
	ratio := t.factor(row+action, chances[action]) / t.total(row, chances)
	if lead >= 0 {
		ratio *= 1 - t.follow
	}
	if action == lead {
		ratio += t.follow / chances[action]
	}
	return math.Log(ratio)
}

func (t *tilt) mean(cell int, lead float64) float64 { return t.shift[cell] + t.follow*lead }

// logDensityRatio is logRatio for a score.
func (t *tilt) logDensityRatio(cell int, lead, score float64) float64 {
	gap := score - t.mean(cell, lead)
	if t.spread[cell] == 1 {
		return (score*score - gap*gap) / 2
	}
	gap /= t.spread[cell]
	return (score*score-gap*gap)/2 - math.Log(t.spread[cell])
}

// proposal is a mixture: each episode is drawn by one of its tilts. The first is neutral.
type proposal struct {
	tilts  []tilt
	shares []float64
}

// mixture shares evenly among tilts what the nominal leaves.
func (g grid) mixture(tilts ...tilt) *proposal {
	p := &proposal{tilts: append([]tilt{g.neutral()}, tilts...), shares: []float64{1}}
	for range tilts {
		p.shares = append(p.shares, (1-defensive)/float64(len(tilts)))
		p.shares[0] = defensive
	}
	return p
}

// blend gives each proposal an equal part of the episodes.
func (g grid) blend(proposals []*proposal) *proposal {
	whole := &proposal{tilts: []tilt{g.neutral()}, shares: []float64{0}}
	for _, p := range proposals {
		whole.shares[0] += p.shares[0]
		whole.tilts, whole.shares = append(whole.tilts, p.tilts[1:]...), append(whole.shares, p.shares[1:]...)
	}
	for i := range whole.shares {
		whole.shares[i] /= float64(len(proposals))
	}
	return whole
}

func (p *proposal) pick(random *rand.Rand) int {
	left := random.Float64()
	for i, share := range p.shares {
		if left -= share; left < 0 {
			return i
		}
	}
	return 0
}

// logWeight is the nominal likelihood of an episode over the whole mixture's, whichever tilt drew it.
func logWeight(shares, logRatios []float64) float64 {
	highest, sum := slices.Max(logRatios), 0.0
	for i, logRatio := range logRatios {
		sum += shares[i] * math.Exp(logRatio-highest)
	}
	return -highest - math.Log(sum)
}
