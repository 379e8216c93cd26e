package agent

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Turns shares a run among an objective's several margins. They are followed one at a time and
// never compared, so their units do not matter. A checkpoint holds it.
type Turns struct {
	Margins []marginRecord
	// Followed counts from 1. It is 0 during the first episodes, which only show how the margins respond.
	Followed int
	// Left is the steps that remain of the turn, and Share the margin's share when that began.
	Left, Share float64
	Episodes    int64
}

// marginRecord is what a run has shown of one margin.
type marginRecord struct {
	// Position is among the measurements, and Kinds are the failures that it leads to.
	Position int
	Kinds    []int
	// Steps counts those of its own turns.
	Steps float64
	// Least and Most bound its values in anyone's turn. Ties counts the episodes that end as the one before did.
	Least, Most, Latest float64
	Ties                int64
	// Failed means that it has led to a failure, and then more are expected until Steps reaches Barren.
	Failed bool
	Barren float64
}

const (
	surveySteps, surveyEpisodes = 100, 2
	shortestTurn                = 500
	// A first failure is often luck, and a tester needs this many steps to learn to find more.
	leastPatience = 4 * shortestTurn
	// lesserShare is that of a margin which does not respond, or leads to nothing new.
	lesserShare = 1.0 / 8
	// leastShare is that of one which stays far from zero. It may yet respond once it is followed.
	leastShare = 1.0 / 64
)

// NewTurns returns nil unless the objective has several margins.
func NewTurns(o *Objective) *Turns {
	if len(o.Margins) == 0 {
		return nil
	}
	t := &Turns{Left: surveySteps}
	for _, position := range o.Margins {
		t.Margins = append(t.Margins, marginRecord{Position: position, Kinds: o.soughtBy(position), Least: env.MaxValue, Most: -env.MaxValue})
	}
	return t
}

// Observe takes in a step that was not lost.
func (t *Turns) Observe(step *Step) {
	if t.Left--; t.Followed > 0 {
		t.Margins[t.Followed-1].Steps++
	}
	to := step.To
	if to.End != env.Running {
		t.Episodes++
	}
	for i := range t.Margins {
		m := &t.Margins[i]
		value := to.Measurements[m.Position]
		if m.Least, m.Most = min(m.Least, value), max(m.Most, value); to.End != env.Running {
			m.noteEnd(value)
		}
		for j, failure := range to.Failures {
			if !step.New[j] || !slices.Contains(m.Kinds, failure.Kind) {
				continue
			}
			// Without signatures a kind of failure is new only once.
			if m.Failed = true; failure.Signature != "" || len(m.Kinds) > 1 {
				m.Barren = m.Steps + max(leastPatience, m.turn())
			}
		}
	}
}

func (m *marginRecord) noteEnd(value float64) {
	const rounding = 1e-6
	if math.Abs(value-m.Latest) <= rounding*math.Abs(value) {
		m.Ties++
	}
	m.Latest = value
}

// turn grows, since a tester needs some steps to settle after each change.
func (m *marginRecord) turn() float64 { return max(shortestTurn, m.Steps/2) }

// distance is how far the margin has stayed from zero, in units of its own range.
func (m *marginRecord) distance() float64 {
	if m.Most <= m.Least {
		return math.Inf(1)
	}
	return m.Least / (m.Most - m.Least)
}

func (t *Turns) share(m *marginRecord) float64 {
	share := 1.0
	if flat := 2*m.Ties >= t.Episodes; m.Failed && m.Steps >= m.Barren || !m.Failed && flat {
		share = lesserShare
	}
	if far := m.distance(); !m.Failed && far > 1 {
		share = min(share, max(1/(far*far), leastShare))
	}
	return share
}

// next returns the margin that is most behind with its share, and of several the closest to failing.
func (t *Turns) next() (next int) {
	had := func(m *marginRecord) float64 { return (m.Steps + shortestTurn) / t.share(m) }
	for i := range t.Margins {
		if m, best := &t.Margins[i], &t.Margins[next]; had(m) < had(best) || had(m) == had(best) && m.distance() < best.distance() {
			next = i
		}
	}
	return next + 1
}

// Over reports whether the turn has had its steps, or its margin has lost its promise.
func (t *Turns) Over() bool {
	if t.Followed == 0 {
		return t.Left <= 0 && (t.Episodes >= surveyEpisodes || t.Left <= -shortestTurn)
	}
	return t.Left <= 0 || t.share(&t.Margins[t.Followed-1]) < t.Share
}

// Pass begins the next turn, and reports whether that is another margin's.
func (t *Turns) Pass() (changed bool) {
	before := t.Followed
	t.Followed = t.next()
	m := &t.Margins[t.Followed-1]
	t.Left, t.Share = m.turn(), t.share(m)
	return t.Followed != before
}

// Margin returns the position of the measurement whose turn it is, if there has been a turn.
func (t *Turns) Margin() (position int, ok bool) {
	if t == nil || t.Followed == 0 {
		return 0, false
	}
	return t.Margins[t.Followed-1].Position, true
}
