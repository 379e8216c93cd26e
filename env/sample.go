package env

import "math/rand/v2"

// Sample draws a legal action uniformly.
func (a *Actions) Sample(mask []bool, random *rand.Rand, action *Action) {
	if !a.Finite() {
		for i, field := range a.Box {
			action.Vector[i] = field.Min + random.Float64()*(field.Max-field.Min)
		}
		return
	}
	// Most masks allow most actions, and then guessing beats counting.
	for range 8 {
		if action.Index = random.IntN(len(mask)); mask[action.Index] {
			return
		}
	}
	legal := 0
	for i, allowed := range mask {
		if allowed {
			if legal++; random.IntN(legal) == 0 {
				action.Index = i
			}
		}
	}
}
