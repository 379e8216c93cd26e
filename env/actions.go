package env

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Actions are either finite (Names) or a bounded real vector (Box).
type Actions struct {
	Names []string `json:"names,omitempty"`
	// Features optionally describes each finite action by a vector, so that what
	// is learned about one carries over to similar ones.
	Features [][]float64 `json:"features,omitempty"`
	// Probabilities optionally gives each finite action's likelihood in the field.
	Probabilities []float64 `json:"probabilities,omitempty"`
	// Markov means that the likelihoods depend on the state: each running state then gives
	// them in State.Probabilities, and they stand in for those above.
	Markov bool `json:"markov,omitempty"`
	// Costs optionally says how large a disturbance each finite action is.
	Costs []float64 `json:"costs,omitempty"`
	Box   []Field   `json:"box,omitempty"`
	// Rest optionally gives the value at which each field of the box disturbs nothing.
	Rest []float64 `json:"rest,omitempty"`
}

// Finite reports whether the actions can be listed.
func (a *Actions) Finite() bool { return len(a.Box) == 0 }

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

// SampleNominal draws a legal action by the nominal probabilities, renormalised over the
// legal ones, or uniformly if none of those has any.
func (a *Actions) SampleNominal(state *State, random *rand.Rand, action *Action) {
	weights, total := a.Likelihoods(state), 0.0
	for i, weight := range weights {
		if state.Mask[i] {
			total += weight
		}
	}
	if total == 0 {
		a.Sample(state.Mask, random, action)
		return
	}
	left := random.Float64() * total
	for i := 0; i < len(weights) && left >= 0; i++ {
		if state.Mask[i] && weights[i] > 0 {
			action.Index, left = i, left-weights[i]
		}
	}
}

// Has reports whether action is one of these actions, legal just now or not.
func (a *Actions) Has(action Action) bool {
	if len(action.Vector) != len(a.Box) {
		return false
	}
	for i, field := range a.Box {
		if within := field.Min <= action.Vector[i] && action.Vector[i] <= field.Max; !within {
			return false
		}
	}
	return !a.Finite() || 0 <= action.Index && action.Index < len(a.Names)
}

// Describe names an action for people.
func (a *Actions) Describe(action Action) string {
	if a.Finite() {
		return a.Names[action.Index]
	}
	return DescribeValues(a.Box, action.Vector)
}

// DescribeValues lists values with the names of their fields.
func DescribeValues(fields []Field, values []float64) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = fmt.Sprintf("%s=%.6g", fields[i].Name, value)
	}
	return strings.Join(parts, " ")
}

// Allows reports whether the state's mask lets the action be taken next.
func (s *State) Allows(action Action) bool { return len(s.Mask) == 0 || s.Mask[action.Index] }

// Likelihoods returns the nominal weights of the finite actions in state, or none if the
// system gives none. They need not sum to 1.
func (a *Actions) Likelihoods(state *State) []float64 {
	if a.Markov {
		return state.Probabilities
	}
	return a.Probabilities
}

func badWeight(value float64) bool { return value < 0 || !usable(value) }

func (a *Actions) validate() error {
	count := len(a.Names)
	switch {
	case (count == 0) == a.Finite():
		return errors.New("actions need either names or a box")
	case count > MaxActions:
		return fmt.Errorf("there are %d actions; the limit is %d", count, MaxActions)
	case len(a.Features) != 0 && len(a.Features) != count:
		return fmt.Errorf("there are %d feature vectors for %d named actions", len(a.Features), count)
	case len(a.Probabilities) != 0 && len(a.Probabilities) != count:
		return fmt.Errorf("there are %d probabilities for %d named actions", len(a.Probabilities), count)
	case a.Markov && count == 0:
		return errors.New("only named actions can be markov")
	case len(a.Costs) != 0 && len(a.Costs) != count:
		return fmt.Errorf("there are %d costs for %d named actions", len(a.Costs), count)
	case slices.ContainsFunc(slices.Concat(a.Probabilities, a.Costs), badWeight):
		return errors.New("the probabilities and costs of actions must be numbers of at least 0")
	}
	for i, features := range a.Features {
		if len(features) == 0 || len(features) != len(a.Features[0]) {
			return fmt.Errorf("action %q has %d features; all actions need the same number, at least one", a.Names[i], len(features))
		}
		if slices.ContainsFunc(features, func(v float64) bool { return !usable(v) }) {
			return fmt.Errorf("action %q has a feature that is not a finite number", a.Names[i])
		}
	}
	for _, field := range a.Box {
		if !field.Bounded() {
			return fmt.Errorf("action %q needs both a min and a max", field.Name)
		}
	}
	if len(a.Rest) > 0 && !a.Has(Action{Vector: a.Rest}) {
		return errors.New("rest needs one value within the bounds of each field of the box")
	}
	return cmp.Or(validateNames("actions", a.Names), validateFields("actions", a.Box))
}
