package env

import (
	"fmt"
	"math"
	"slices"
)

// Extent holds the lowest and the highest value seen of each observation field and measurement.
type Extent struct{ low, high []float64 }

// Add takes in a state.
func (e *Extent) Add(state *State) {
	if e.low == nil {
		e.low = slices.Concat(state.Observation, state.Measurements)
		e.high = slices.Clone(e.low)
	}
	i := 0
	for _, values := range [...][]float64{state.Observation, state.Measurements} {
		for _, value := range values {
			e.low[i], e.high[i], i = min(e.low[i], value), max(e.high[i], value), i+1
		}
	}
}

// Blurred warns of each large field, such as a timestamp, whose whole range is only a few values
// in float32, which networks use. In a small field so fine a range is mere rounding.
func (e *Extent) Blurred(spec *Spec) (warnings []string) {
	const large, finest = 1e5, 1e-5
	for i, field := range slices.Concat(spec.Observation, spec.Measurements)[:len(e.low)] {
		if size, span := math.Abs(e.low[i]), e.high[i]-e.low[i]; size > large && span > 0 && span < finest*size {
			warnings = append(warnings, fmt.Sprintf(
				"%q varies by only %.3g around %.3g, which is lost in a network's float32; report it relative to its start", field.Name, span, e.low[i]))
		}
	}
	return warnings
}
