package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Validate returns the first thing wrong with the spec.
func (s *Spec) Validate() error {
	switch {
	case s.Name == "":
		return errors.New("the system has no name")
	case len(s.Observation) == 0:
		return errors.New("the observation has no fields")
	case s.Margin != "" && s.MarginIndex() < 0:
		return fmt.Errorf("the margin %q is not among the measurements", s.Margin)
	case slices.ContainsFunc(s.Margins, func(name string) bool { return FieldIndex(s.Measurements, name) < 0 }):
		return errors.New("one of the margins is not among the measurements")
	case s.Adaptation != "" && !slices.Contains(s.Labels, s.Adaptation):
		return fmt.Errorf("the adaptation %q is not among the labels", s.Adaptation)
	case s.Derived < 0 || s.Derived > len(s.Measurements):
		return fmt.Errorf("%d of the %d measurements are said to be derived", s.Derived, len(s.Measurements))
	case s.Horizon < 0 || s.Horizon > MaxHorizon:
		return fmt.Errorf("the horizon is %d; it must be from 1 to %d", s.Horizon, MaxHorizon)
	}
	for _, failure := range s.Failures {
		if failure.Risk <= 0 || !usable(failure.Risk) {
			return fmt.Errorf("failure %q has risk %v; it must be above 0", failure.Name, failure.Risk)
		}
	}
	start := make([]Field, len(s.Start))
	for i, field := range s.Start {
		start[i] = Field{Name: field.Name, Min: field.Min, Max: field.Max}
	}
	return cmp.Or(
		validateFields("observation fields", s.Observation),
		validateFields("measurements", s.Measurements),
		validateFields("start fields", start),
		validateNames("failures", s.FailureNames()),
		validateNames("system actions", s.SystemActions),
		validateNames("labels", s.Labels),
		validateNames("mutants", s.Mutants),
		validateNames("signals", s.Signals),
		s.Actions.validate(),
		s.validateFaults(),
	)
}

func validateFields(what string, fields []Field) error {
	for _, field := range fields {
		if ordered := field.Min <= field.Max; !ordered {
			return fmt.Errorf("among the %s, %q has min %v and max %v", what, field.Name, field.Min, field.Max)
		}
	}
	return validateNames(what, FieldNames(fields))
}

func validateNames(what string, names []string) error {
	if len(names) > MaxFields {
		return fmt.Errorf("there are %d %s; the limit is %d", len(names), what, MaxFields)
	}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if name == "" {
			return fmt.Errorf("one of the %s has no name", what)
		}
		if seen[name] {
			return fmt.Errorf("two of the %s are named %q", what, name)
		}
		seen[name] = true
	}
	return nil
}

// Fits returns an error unless what was learned on s can play other: both need
// the same fields and actions in the same order.
func (s *Spec) Fits(other *Spec) error {
	if !slices.Equal(s.Actions.Box, other.Actions.Box) {
		return errors.New("the system's real-valued actions have other names or bounds")
	}
	return cmp.Or(
		SameNames("observation fields", FieldNames(s.Observation), FieldNames(other.Observation)),
		SameNames("measurements", FieldNames(s.Measurements), FieldNames(other.Measurements)),
		SameNames("actions", s.Actions.Names, other.Actions.Names),
	)
}
