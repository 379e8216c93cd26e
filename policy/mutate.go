package policy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Mutator varies traces, laid out as in a [Sequence]. It works on stretches of every
// length, since many failures need one disturbance kept up or timed anew.
type Mutator struct {
	actions *env.Actions
	width   int
}

// NewMutator returns a mutator for traces of these actions.
func NewMutator(actions *env.Actions) *Mutator {
	return &Mutator{actions: actions, width: TraceWidth(actions)}
}

// Span draws a length from 1 to most, each order of magnitude as often as any other.
func Span(most int, random *rand.Rand) int { return span(most, generator{random}) }

func span(most int, random dice) int {
	return min(int(math.Pow(float64(most+1), random.Float64())), most)
}

// boldUnit draws from −1 to 1. The worst disturbance is often the largest, so a third of
// all values lie on a bound.
func boldUnit(random interface{ Float32() float32 }) float32 {
	return clampUnit(3*random.Float32() - 1.5)
}

func clampUnit(value float32) float32 { return min(max(value, -1), 1) }

// Extend adds one random action that mask allows, held for some steps.
func (m *Mutator) Extend(trace []float32, steps int, mask []bool, random *rand.Rand) []float32 {
	return m.extend(trace, steps, mask, generator{random})
}

func (m *Mutator) extend(trace []float32, steps int, mask []bool, random dice) []float32 {
	end := len(trace)
	trace = slices.Grow(trace, steps*m.width)[:end+steps*m.width]
	m.hold(trace[end:], mask, random)
	return trace
}

// Mutate changes a trace, which may also lengthen or shorten it. Mask, if not
// empty, says which actions to draw from.
func (m *Mutator) Mutate(trace []float32, mask []bool, random *rand.Rand) []float32 {
	return m.mutate(trace, mask, generator{random})
}

// The ways to change a stretch. Those that have no name nudge it.
const (
	wayRemove = iota
	wayRepeat
	wayParts
	wayHold
	wayHoldToo
	ways = 8
)

// boldestNudge is how many times wider the widest nudges spread than the finest.
const boldestNudge = 30

func (m *Mutator) mutate(trace []float32, mask []bool, random dice) []float32 {
	for again := true; again && len(trace) > 0; again = random.IntN(3) > 0 {
		first, end, length := m.stretch(len(trace), random)
		switch stretch := trace[first:end]; random.IntN(ways) {
		case wayRemove:
			trace = slices.Delete(trace, first, end)
		case wayRepeat:
			trace = slices.Grow(trace, len(stretch))[:len(trace)+len(stretch)]
			copy(trace[end:], trace[first:])
		case wayParts:
			for part := range slices.Chunk(stretch, span(length, random)*m.width) {
				m.hold(part, mask, random)
			}
		case wayHold, wayHoldToo:
			m.hold(stretch, mask, random)
		default:
			m.nudge(stretch, mask, random)
		}
	}
	return trace
}

// stretch draws a part of a trace of some size. It may hang over either end, so that the ends
// are changed as often as the middle; length is its steps before it was cut to fit.
func (m *Mutator) stretch(size int, random dice) (first, end, length int) {
	length = span(size/m.width, random)
	first = random.IntN(size/m.width+length-1) - (length - 1)
	return max(first, 0) * m.width, min((first+length)*m.width, size), length
}

// hold fills a stretch with one random action: half of the time, a corner of the box.
func (m *Mutator) hold(stretch []float32, mask []bool, random dice) {
	if m.actions.Finite() {
		stretch[0] = float32(m.index(mask, random))
	}
	extreme := random.IntN(2) == 0
	for i := range m.actions.Box {
		if stretch[i] = boldUnit(random); extreme {
			stretch[i] = float32(math.Copysign(1, float64(stretch[i])))
		}
	}
	for i := m.width; i < len(stretch); i++ {
		stretch[i] = stretch[i-m.width]
	}
}

func (m *Mutator) index(mask []bool, random dice) int {
	if len(mask) == 0 {
		return random.IntN(len(m.actions.Names))
	}
	return random.legal(m.actions, mask)
}

// nudge shifts one field of a real-valued stretch, or swaps a finite action for a similar one.
func (m *Mutator) nudge(stretch []float32, mask []bool, random dice) {
	if !m.actions.Finite() {
		shift := float32(random.NormFloat64() * math.Pow(boldestNudge, -random.Float64()) * 2)
		for i := random.IntN(m.width); i < len(stretch); i += m.width {
			stretch[i] = clampUnit(stretch[i] + shift)
		}
		return
	}
	old := stretch[random.IntN(len(stretch))]
	similar := m.similar(int(old), mask, random)
	for i, action := range stretch {
		if action == old {
			stretch[i] = float32(similar)
		}
	}
}

func rivalCount(actions *env.Actions) int { return min(len(actions.Features)/4, 8) }

// similar returns the nearest by features among a few other actions.
func (m *Mutator) similar(index int, mask []bool, random dice) int {
	chosen, nearest := m.index(mask, random), math.Inf(1)
	for range rivalCount(m.actions) {
		other, distance := m.index(mask, random), 0.0
		for i, feature := range m.actions.Features[other] {
			distance += math.Abs(feature - m.actions.Features[index][i])
		}
		if other != index && distance < nearest {
			chosen, nearest = other, distance
		}
	}
	return chosen
}
