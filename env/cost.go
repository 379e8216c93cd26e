package env

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Cost says how large a disturbance an action is. Finite actions have their declared
// cost, or else their surprise in nats beside the likeliest action, or else cost 0. A real
// vector costs the sum of its distances from rest, each as a share of the farthest possible.
func (a *Actions) Cost(action Action) float64 {
	switch {
	case len(a.Costs) > 0:
		return a.Costs[action.Index]
	case len(a.Probabilities) > 0:
		return surprise(a.Probabilities[action.Index], slices.Max(a.Probabilities))
	}
	cost := 0.0
	for i, field := range a.Box {
		if rest := a.RestOf(i); field.Min < field.Max {
			cost += math.Abs(action.Vector[i]-rest) / max(field.Max-rest, rest-field.Min)
		}
	}
	return cost
}

// CostIn is [Actions.Cost] in a state. Markov actions with no declared costs cost their
// surprise beside the likeliest action that is legal there.
func (a *Actions) CostIn(state *State, action Action) float64 {
	if !a.costsVary() || len(state.Probabilities) == 0 {
		return a.Cost(action)
	}
	return surprise(state.Probabilities[action.Index], state.highestProbability())
}

func (a *Actions) costsVary() bool { return a.Markov && len(a.Costs) == 0 }

func (s *State) highestProbability() (highest float64) {
	for i, probability := range s.Probabilities {
		if s.Mask[i] {
			highest = max(highest, probability)
		}
	}
	return highest
}

func surprise(probability, highest float64) float64 {
	// The floor keeps an action that never occurs in the field at a finite cost.
	const rarest = 1e-12
	return math.Log(max(highest, rarest) / max(probability, rarest))
}

// AllCosts returns a new list of the finite actions' costs.
func (a *Actions) AllCosts() []float64 {
	costs := make([]float64, len(a.Names))
	if copy(costs, a.Costs) == 0 && len(a.Probabilities) > 0 {
		highest := slices.Max(a.Probabilities)
		for i, probability := range a.Probabilities {
			costs[i] = surprise(probability, highest)
		}
	}
	return costs
}

// NeedCosts blames the setting at key unless the actions have costs.
func (a *Actions) NeedCosts(key string) error {
	if a.Finite() && !a.Markov && len(a.Costs) == 0 && len(a.Probabilities) == 0 {
		return setting.Errorf(key, "the system's actions have no costs; give some under objective.costs, as in {%q: 0}", a.Names[0])
	}
	return nil
}

// RestOf is the value at which field i of a box disturbs nothing: the declared one, or
// else the nearest to 0.
func (a *Actions) RestOf(i int) float64 {
	if len(a.Rest) > 0 {
		return a.Rest[i]
	}
	return min(max(0, a.Box[i].Min), a.Box[i].Max)
}
