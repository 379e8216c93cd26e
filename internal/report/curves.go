package report

import (
	"math"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/train"
)

// A curve has at most so many windows, and a count at most so many corners.
const windowCount, cornerCount = 25, 400

// windowEpisodes is about how many episodes a window needs to say anything.
const windowEpisodes = 12

// average gathers a mean by Welford's method.
type average struct{ n, centre, squares, least float64 }

func (a *average) add(value float64) {
	if a.n++; a.n == 1 || value < a.least {
		a.least = value
	}
	before := a.centre
	a.centre += (value - before) / a.n
	a.squares += (value - before) * (value - a.centre)
}

func (a *average) mean() float64 { return a.centre }

// plot adds the mean with its 95% interval, if there is one.
func (a *average) plot(l *line, x float64) {
	if a.n > 0 {
		spread := 1.96 * math.Sqrt(a.squares/(a.n-1)/a.n)
		l.addWithin(x, a.centre, a.centre-spread, a.centre+spread)
	}
}

// window sums up the episodes that began within a stretch of the run.
type window struct {
	tally          train.Tally
	reward, margin average
}

// episodes digests the dataset of that name.
type episodes struct {
	all     window
	windows []window
	width   int64
	// fairRows counts the rows of steps/ that were written before it kept only failures.
	fairRows   int64
	firstCause string
}

func readEpisodes(dir string, tally train.Tally) (*episodes, error) {
	windows, rows := min(max(tally.Episodes/windowEpisodes, 4), windowCount), int64(0)
	e := &episodes{windows: make([]window, windows), width: max(tally.Steps-1, 0)/windows + 1, fairRows: math.MaxInt64}
	var current *window
	return e, dataset.Scan(dir, "episodes", func(part *dataset.Part) error {
		first, length, failures := part.Wholes("first_step"), part.Wholes("steps"), part.Wholes("failures")
		reward, margin := part.Reals("reward"), part.Reals("min_margin")
		end, cause, kept := part.Texts("end"), part.Texts("cause"), part.Flags("steps_kept")
		for row := range part.Rows {
			if !kept.Value(row) {
				e.fairRows = min(e.fairRows, rows)
			}
			rows += length.Value(row)
			// An episode without a step of its own belongs with the one before.
			if current == nil || first.IsValid(row) {
				current = &e.windows[min(max(first.Value(row)-1, 0)/e.width, windows-1)]
			}
			lost := end.Value(row) == env.Lost.String()
			if lost && e.firstCause == "" {
				e.firstCause = strings.Clone(cause.Value(row))
			}
			for _, w := range [...]*window{&e.all, current} {
				if w.tally.Episodes++; failures.Value(row) > 0 {
					w.tally.FailedEpisodes++
				}
				if margin.IsValid(row) {
					w.margin.add(margin.Value(row))
				}
				if lost {
					w.tally.LostEpisodes++
				} else if end.Value(row) != env.Running.String() || e.all.reward.n == 0 {
					w.reward.add(reward.Value(row))
				}
			}
		}
		return nil
	})
}

// plot adds the charts that the run has something to show on.
func (p *runPage) plot() {
	rate, reward := line{Name: "episodes that failed"}, line{Name: "mean reward"}
	margin, least := line{Name: "mean"}, line{Name: "lowest", Colour: 1}
	for i, w := range p.episodes.windows {
		x := float64(min(int64(i+1)*p.episodes.width, p.tally.Steps))
		if w.tally.Episodes > w.tally.LostEpisodes {
			share, low, high := w.tally.FailureRate()
			rate.addWithin(x, share, low, high)
		}
		w.reward.plot(&reward, x)
		if w.margin.plot(&margin, x); w.margin.n > 0 {
			least.add(x, w.margin.least)
		}
	}
	each := " Each point covers the " + count(p.episodes.width, "step") + " before it."
	if p.rewarded() && len(reward.X) > 0 {
		p.addChart(chart{Title: "Reward of an episode", Note: "The mean, with its 95% interval." + each, Lines: []line{reward}})
	}
	if p.tally.Failures > 0 {
		p.addChart(chart{
			Title: "Distinct failures", Note: "While the count climbs, there is more to find.",
			Stairs: true, Lines: []line{p.discoveryLine()},
		})
	}
	if p.tally.Failures > 0 && len(rate.X) > 0 {
		p.addChart(chart{Title: "Episodes that failed", Note: "The share, with its 95% interval." + each, Percent: true, Lines: []line{rate}})
	}
	if lines := []line{margin}; len(margin.X) > 0 {
		// Once something has failed, the lowest margin is no news.
		if p.tally.Failures == 0 {
			lines = append(lines, least)
		}
		p.addChart(chart{
			Title: "Closest approach to failing", Lines: lines,
			Note: "Each episode's lowest " + name(p.spec.Margin) + ": the mean, with its 95% interval. Failures lie at 0 or below.",
		})
	}
}

func (p *runPage) discoveryLine() line {
	l, steps := line{Name: "distinct failures"}, p.findings.discoveries
	l.add(0, 0)
	for i := 0; i < len(steps); i += len(steps)/cornerCount + 1 {
		l.add(float64(steps[i]), float64(i+1))
	}
	l.add(max(float64(p.tally.Steps), l.X[len(l.X)-1]), float64(len(steps)))
	return l
}
