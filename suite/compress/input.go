package compress

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

// ErrUnplayable marks a case whose actions the system does not allow.
var ErrUnplayable = errors.New("the case no longer fits the system")

// input is a case as the distance sees it: the state from which it holds its last action.
type input struct {
	cases.Fitted
	state   distance.State
	profile distance.Profile
	// values are the start fields known to lead to the state, or else those of the case's start.
	values map[string]float64
	// latent is where a generated input was decoded, and nil for an original.
	latent *point
}

func (s *Suite) read(original cases.Fitted) (input, error) {
	held, from := original.Actions[len(original.Actions)-1], len(original.Actions)-1
	for from > 0 && original.Actions[from-1].Index == held.Index && slices.Equal(original.Actions[from-1].Vector, held.Vector) {
		from--
	}
	in := input{Fitted: original, values: map[string]float64{}}
	in.state = distance.State{Start: original.Case.Opening(), Prefix: original.Actions[:from], Held: held}
	now, err := s.solo.Reset(in.state.Start)
	if err != nil {
		return in, err
	}
	s.noteStart(in.values, now)
	maps.Copy(in.values, original.Case.Start)
	for step, action := range original.Actions[:from+1] {
		if now.End != env.Running || !now.Allows(action) {
			return in, fmt.Errorf("%w: its step %d is not possible", ErrUnplayable, step+1)
		}
		if step == from {
			break
		}
		if now, err = s.solo.Step(action); err != nil {
			return in, err
		}
	}
	if in.state.Observation = slices.Clone(now.Observation); from > 0 && distance.Startable(s.spec) {
		s.noteStart(in.values, now)
	}
	profiles, err := s.measure.Profiles([]distance.State{in.state})
	if err != nil {
		return in, err
	}
	in.profile = profiles[0]
	return in, nil
}

// noteStart takes the start fields that a state shows.
func (s *Suite) noteStart(values map[string]float64, state *env.State) {
	for _, field := range s.spec.Start {
		if i := env.FieldIndex(s.spec.Observation, field.Name); i >= 0 {
			values[field.Name] = state.Observation[i]
		}
	}
}
