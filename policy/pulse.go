package policy

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Pulses fills a real-valued trace with a plain signal: each field keeps one level, most often
// a bound, but for a few stretches. Signals with few switches reach far more kinds of behaviour
// than noise does, which a system's inertia averages away.
func (m *Mutator) Pulses(trace []float32, steps int, random *rand.Rand) []float32 {
	trace = slices.Grow(trace[:0], steps*m.width)[:steps*m.width]
	for i, field := range m.actions.Box {
		if trace[i] = levelOf(0.7, random); len(m.actions.Rest) > 0 && random.IntN(8) == 0 {
			trace[i] = toUnit(m.actions.Rest[i], field)
		}
	}
	for i := m.width; i < len(trace); i++ {
		trace[i] = trace[i-m.width]
	}
	for again := true; again; again = random.Float64() < 0.6 {
		m.Pulse(trace, random)
	}
	return trace
}

// Pulse sets one field of a real-valued trace to another level for a stretch.
func (m *Mutator) Pulse(trace []float32, random *rand.Rand) {
	first, end, _ := m.stretch(len(trace), generator{random})
	first += random.IntN(m.width)
	level := trace[first]
	for level == trace[first] {
		level = levelOf(0.3, random)
	}
	for i := first; i < end; i += m.width {
		trace[i] = level
	}
}

// Relevel raises or lowers one of the stretches in which a field of a real-valued trace is
// constant, so that the trace keeps its switches. Short ones are chosen as often as long ones.
func (m *Mutator) Relevel(trace []float32, random *rand.Rand) {
	first, stretches := 0, 0
	for i := range trace {
		if i < m.width || trace[i] != trace[i-m.width] {
			if stretches++; random.IntN(stretches) == 0 {
				first = i
			}
		}
	}
	old := trace[first]
	shift := float32(random.NormFloat64() * 0.6 * math.Pow(5, -random.Float64()))
	if clampUnit(old+shift) == old {
		shift = -shift
	}
	for i := first; i < len(trace) && trace[i] == old; i += m.width {
		trace[i] = clampUnit(old + shift)
	}
}

// levelOf draws from −1 to 1, with the given chance of a bound.
func levelOf(onBound float64, random *rand.Rand) float32 {
	if random.Float64() < onBound {
		return float32(2*random.IntN(2) - 1)
	}
	return 2*random.Float32() - 1
}
