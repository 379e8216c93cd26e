package transfer

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

// mostRealStarts leaves room among the candidates for what follows the starts.
const mostRealStarts = 400

// setting is a start field that is chosen.
type setting struct {
	env.Field
	whole bool
}

// recorded returns a start field's value in a case, if the case shows it.
func (s *search) recorded(in *intent, name string) (float64, bool) {
	if i := env.FieldIndex(s.from.spec.Observation, name); i >= 0 {
		if _, set := in.Case.Start[name]; !set {
			return in.first[i], true
		}
	}
	value, set := in.Case.Start[name]
	return value, set
}

// findSettings takes a field for a whole number if its bounds are, and its values in the cases.
func (s *search) findSettings() {
	isWhole := func(value float64) bool { return value == math.Trunc(value) }
	for _, field := range s.to.spec.Start {
		if _, fixed := s.lab.Fixed[field.Name]; fixed {
			continue
		}
		whole := isWhole(field.Min) && isWhole(field.Max) && !slices.ContainsFunc(s.intents, func(in *intent) bool {
			value, _ := s.recorded(in, field.Name)
			return !isWhole(value)
		})
		s.settings = append(s.settings, setting{env.Field{Name: field.Name, Min: field.Min, Max: field.Max}, whole})
	}
}

// addStarts adds every possible start, or a sample if there are too many.
func (s *search) addStarts() error {
	total, limit := 1.0, max(1, s.Candidates/min(2*len(s.actions), 20))
	for _, field := range s.settings {
		if total *= field.Max - field.Min + 1; !field.whole {
			total, limit = math.Inf(1), min(limit, mostRealStarts)
		}
	}
	s.complete = s.complete && total <= float64(limit)
	var refusal error
	for n := range int(min(total, float64(limit))) {
		values := map[string]float64{}
		maps.Copy(values, s.lab.Fixed)
		for _, field := range s.settings {
			switch span := field.Max - field.Min; {
			case total <= float64(limit):
				values[field.Name], n = field.Min+float64(n%int(span+1)), n/int(span+1)
			case field.whole:
				values[field.Name] = field.Min + math.Floor(s.random.Float64()*(span+1))
			default:
				values[field.Name] = field.Min + s.random.Float64()*span
			}
		}
		// This is the seed with which the exact distance plays a start that sets every field.
		start := env.Start{Seed: env.EpisodeSeed(0, env.Evaluation, 0), Values: values}
		state, err := s.solo.Reset(start)
		switch {
		case errors.Is(err, env.ErrBadStart), errors.Is(err, env.ErrLost):
			refusal = err
		case err != nil:
			return err
		default:
			s.seen[distance.Key(state.Observation)] = true
			s.situations = append(s.situations, s.situationAt(start, nil, state))
		}
	}
	if s.starts = len(s.situations); s.starts == 0 {
		return fmt.Errorf("%w: no episode can begin in it; for one, %w", ErrUnfit, refusal)
	}
	return nil
}

// nearestStart is the lab's start whose chosen fields are most like a case's.
func (s *search) nearestStart(in *intent) *situation {
	var fields []env.Field
	var wanted []float64
	for _, field := range s.settings {
		value, known := s.recorded(in, field.Name)
		if i := slices.IndexFunc(s.from.spec.Start, func(f env.StartField) bool { return f.Name == field.Name }); known && i >= 0 {
			from := s.from.spec.Start[i]
			fields, wanted = append(fields, field.Field), append(wanted, share(env.Field{Min: from.Min, Max: from.Max}, value))
		}
	}
	best := distance.Nearest(s.starts, func(n int) (total float64) {
		for i, field := range fields {
			gap := share(field, s.situations[n].start.Values[field.Name]) - wanted[i]
			total += gap * gap
		}
		return total
	})
	return s.situations[best]
}
