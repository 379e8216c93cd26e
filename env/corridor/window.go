package corridor

import "math/bits"

// Window remembers which of the last 64 steps broke a constraint. The zero value has seen none.
type Window uint64

// Record adds a step.
func (w *Window) Record(violated bool) {
	if *w <<= 1; violated {
		*w |= 1
	}
}

// Count returns the violations among the last span steps.
func (w Window) Count(span int) int { return bits.OnesCount64(uint64(w) & (1<<span - 1)) }

// MaxSpan is the windowed constraint: at most so many violations in the last span steps.
func (w Window) MaxSpan(most, span int) bool { return w.Count(span) <= most }
