package shrink

import (
	"maps"

	"github.com/gauntlet/gauntlet/env"
)

// controllable lists the start fields that shrinking may change. The others are facts of the site.
func (s *shrinker) controllable() (fields []env.StartField) {
	for _, field := range s.spec.Start {
		if field.Controllable && !s.KeepStart {
			fields = append(fields, field)
		}
	}
	return fields
}

// startLater skips the way to the failure, by starting where the system was observed to be
// at a later step. That needs start fields that are named like observation fields.
func (s *shrinker) startLater() error {
	fields := s.controllable()
	for left := 1; left < len(s.best.actions) && len(fields) > 0; left += 1 + left/exhaustive {
		step := len(s.best.actions) - left
		seen, start := s.best.moment(s.spec, step).Observation, map[string]float64{}
		maps.Copy(start, s.best.start)
		for _, field := range fields {
			if i := env.FieldIndex(s.spec.Observation, field.Name); i >= 0 {
				start[field.Name] = min(max(seen[i], field.Min), field.Max)
			}
		}
		if moved, err := s.try(plan{start, s.best.actions[step:]}); moved || err != nil {
			return err
		}
	}
	return nil
}

// simplifyStart leaves each value to the seed, or else rounds it.
func (s *shrinker) simplifyStart() error {
	for _, field := range s.controllable() {
		value, set := s.best.start[field.Name]
		if !set {
			continue
		}
		start := maps.Clone(s.best.start)
		delete(start, field.Name)
		done, err := s.try(plan{start, s.best.actions})
		for rounder := startScale(field).rounder(value); len(rounder) > 0 && !done && err == nil; rounder = rounder[1:] {
			start[field.Name] = rounder[0]
			done, err = s.try(plan{start, s.best.actions})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
