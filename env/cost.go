package env

import (
	"math"
	"slices"
)

// Cost says how large a disturbance an action is. Finite actions have their declared
// cost, or else their surprise in nats beside the likeliest action, or else cost 0. A real
// vector costs the sum of its distances from rest, each as a share of the farthest possible.
func (a *Actions) Cost(action Action) float64 {
	switch {
	case len(a.Costs) > 0:
		return a.Costs[action.Index]
	case len(a.Probabilities) > 0:
		// The floor keeps an action that never occurs in the field at a finite cost.
		const rarest = 1e-12
		return math.Log(max(slices.Max(a.Probabilities), rarest) / max(a.Probabilities[action.Index], rarest))
	}
	cost := 0.0
	for i, field := range a.Box {
		if rest := a.RestOf(i); field.Min < field.Max {
			cost += math.Abs(action.Vector[i]-rest) / max(field.Max-rest, rest-field.Min)
		}
	}
	return cost
}

// RestOf is the value at which field i of a box disturbs nothing: the declared one, or
// else the nearest to 0.
func (a *Actions) RestOf(i int) float64 {
	if len(a.Rest) > 0 {
		return a.Rest[i]
	}
	return min(max(0, a.Box[i].Min), a.Box[i].Max)
}
