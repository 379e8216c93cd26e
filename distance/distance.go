// Package distance says how differently a system behaves from two states on
// (Reichstaller, 2020, chapter 6.2):
//
//	Δ(s,t) = (1−γ) δ + γ E[Δ(s′,t′)]
//
// δ is 0 if the system takes the same action in both, or if both episodes have ended
// alike, and 1 otherwise. The tester holds its action meanwhile, so Δ lies in [0, 1].
package distance

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// DefaultDiscount is the thesis's γ.
const DefaultDiscount = 0.8

// State is a game's state together with the action that the tester holds.
type State struct {
	// Start and Prefix lead to the state. The exact distance needs them.
	Start  env.Start
	Prefix []env.Action
	// Observation is what the system reports there. A learned distance needs it.
	Observation []float64
	Held        env.Action
}

func (s *State) check(spec *env.Spec) error {
	if len(s.Observation) != len(spec.Observation) || !spec.Actions.Has(s.Held) {
		return fmt.Errorf("the state's observation or held action is not one that %q has", spec.Name)
	}
	return nil
}

// Profile is what a [Measure] keeps of a state. It means nothing to another measure.
type Profile []float32

// Key is equal for profiles, or other lists of numbers, that are the same to the bit.
func Key[T float32 | float64](values []T) string {
	key := make([]byte, 0, 8*len(values))
	for _, value := range values {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(float64(value)))
	}
	return string(key)
}

// Measure is a behavioural distance. The work is done once for each state, in
// Profiles, so that pairs are cheap.
type Measure interface {
	Profiles(states []State) ([]Profile, error)
	// Between is symmetric, and zero from a profile to itself. It does not allocate.
	Between(a, b Profile) float64
}

// Startable reports whether a game can begin at any observation, which it can if
// each field of that is a start field too.
func Startable(spec *env.Spec) bool {
	for _, field := range spec.Observation {
		if !slices.ContainsFunc(spec.Start, func(f env.StartField) bool { return f.Name == field.Name }) {
			return false
		}
	}
	return true
}

// At is the state in which a [Startable] game begins at an observation.
func At(spec *env.Spec, observation []float64, held env.Action) State {
	values := make(map[string]float64, len(observation))
	for i, field := range spec.Observation {
		values[field.Name] = observation[i]
	}
	return State{Start: env.Start{Values: values}, Observation: slices.Clone(observation), Held: held}
}

// Check returns an error unless a game has a behavioural distance under the discount.
func Check(spec *env.Spec, discount float64) error {
	if len(spec.SystemActions) == 0 {
		return fmt.Errorf("the system %q reports no action of its own, and behavioural distance compares those; an outside system declares them as system_actions", spec.Name)
	}
	return CheckDiscount(discount)
}

// CheckDiscount returns an error unless a distance can have the discount.
func CheckDiscount(discount float64) error {
	if within := discount > 0 && discount <= maxDiscount; !within {
		return fmt.Errorf("the discount is %v; it must be above 0 and at most %v", discount, maxDiscount)
	}
	return nil
}

const maxDiscount = 0.99
