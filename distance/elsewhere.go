package distance

import (
	"errors"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/policy"
)

// Elsewhere is a learned distance on a game with other bounds, such as a room of another
// size. Each number is moved to the same share of the range that was learned on.
type Elsewhere struct {
	*Learned
	spec     *env.Spec
	from, to []env.Field
}

// On returns the distance for a game that may have other bounds and, if its actions have
// features, other actions.
func (l *Learned) On(spec *env.Spec) (*Elsewhere, error) {
	e := &Elsewhere{Learned: l, spec: spec}
	e.from, e.to = slices.Concat(spec.Observation, spec.Actions.Axes()), slices.Concat(l.Spec.Observation, l.Spec.Actions.Axes())
	alike := *spec
	if len(spec.Actions.Features) > 0 && len(l.Spec.Actions.Features) > 0 {
		alike.Actions = l.Spec.Actions
	}
	if err := Fits(l.Spec, &alike); err != nil {
		return nil, err
	}
	if len(e.from) != len(e.to) {
		return nil, errors.New("the system's actions have another number of features")
	}
	return e, nil
}

// Profiles implements [Measure].
func (e *Elsewhere) Profiles(states []State) ([]Profile, error) {
	if len(e.from) != e.width {
		return e.Learned.Profiles(moveObservations(states, e.move))
	}
	encoded := make([]float32, len(states)*e.width)
	scaler := policy.Normalizer{Shift: e.stored.Normalizer.Shift[:e.width], Scale: e.stored.Normalizer.Scale}
	for i, state := range states {
		if err := state.check(e.spec); err != nil {
			return nil, err
		}
		row := encoded[i*e.width:][:e.width]
		numeric.Convert(row, e.move(slices.Concat(state.Observation, e.spec.Actions.Coordinates(state.Held))))
		scaler.Apply(row, row)
	}
	return e.profiles(encoded), nil
}

func moveObservations(states []State, move func([]float64) []float64) []State {
	states = slices.Clone(states)
	for i := range states {
		states[i].Observation = move(slices.Clone(states[i].Observation))
	}
	return states
}

func (e *Elsewhere) move(values []float64) []float64 {
	for i := range min(len(values), len(e.from)) {
		if from, to := e.from[i], e.to[i]; from.Bounded() && to.Bounded() && from.Min < from.Max && (from.Min != to.Min || from.Max != to.Max) {
			values[i] = math.FMA((values[i]-from.Min)/(from.Max-from.Min), to.Max-to.Min, to.Min)
		}
	}
	return values
}

// Ended is the profile of a state whose next step is known to have led to after and ended the
// episode: a rare failure is just what a network tends not to foresee. It is nil if the
// episode went on, and under [Pairs].
func (l *Learned) Ended(after *env.State) Profile {
	f, ok := l.method.(*futures)
	if !ok || after.End != env.Terminated {
		return nil
	}
	profile, symbol := make(Profile, f.outputs()), l.acted(after.SystemAction)
	for step, weight := range f.weights {
		profile[step*l.size()+symbol], symbol = weight/2, l.ending(l.Spec, after)
	}
	return profile
}
