package env

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Limits on what a system may declare and report.
const (
	MaxFields  = 100_000
	MaxActions = 100_000
	MaxHorizon = 10_000_000
	// MaxValue keeps values and their differences within float32, which networks use.
	MaxValue = 1e30
)

// Spec describes a game. Its JSON form is the process protocol's reply to hello.
type Spec struct {
	Name string `json:"name"`
	// Version changes whenever the same seed and actions may lead elsewhere.
	Version      string  `json:"version,omitempty"`
	Observation  []Field `json:"observation"`
	Measurements []Field `json:"measurements,omitempty"`
	// Margin names the measurement that says how far the system is from failing:
	// at most zero once it has. It guides search; only the oracle decides.
	Margin   string        `json:"margin,omitempty"`
	Actions  Actions       `json:"actions"`
	Failures []FailureKind `json:"failures"`
	// Horizon is the most steps that an episode takes, or zero if unknown.
	Horizon int `json:"horizon,omitempty"`

	Start         []StartField `json:"start,omitempty"`
	SystemActions []string     `json:"system_actions,omitempty"`
	Labels        []string     `json:"labels,omitempty"`
	Signals       []string     `json:"signals,omitempty"`
	// Faults and Needs are the fault model, which systematic generators search.
	Faults []Fault `json:"faults,omitempty"`
	Needs  []Need  `json:"needs,omitempty"`
	// Rewarded games, such as a controller's own task, set State.Reward. In the
	// others a step is worth the risk of its failures.
	Rewarded  bool `json:"rewarded,omitempty"`
	Snapshots bool `json:"snapshots,omitempty"`
	// Seedless means that the actions alone decide an episode, so that a repeated prefix always leads to the same state.
	Seedless bool `json:"seedless,omitempty"`
	// Learns means that the system's learning can be turned on and off.
	Learns bool `json:"learns,omitempty"`
	// Mutants names the faults that can be switched on, to score tests by. One that is also a
	// label acts only in steps that have this label when it is off.
	Mutants []string `json:"mutants,omitempty"`
	// Adaptation names the label of the steps in which the system adapted. It decides how severe a kill is.
	Adaptation string `json:"adaptation,omitempty"`
	// Budgeted means that the last observation field is not the system's: see [WithBudget].
	Budgeted bool `json:"budgeted,omitempty"`
	// Derived counts the last measurements, which come from requirements and not from the system.
	Derived int `json:"derived,omitempty"`
	// Margins names the measurements of which Margin is the least, if requirements have made several.
	// It follows from the config, so it is neither sent nor stored.
	Margins []string `json:"-"`
}

// Field is one named number. An infinite bound is no bound.
type Field struct {
	Name     string
	Min, Max float64
}

// Unbounded returns a field that may take any value.
func Unbounded(name string) Field { return Field{Name: name, Min: math.Inf(-1), Max: math.Inf(1)} }

// Bounded reports whether the field has both bounds.
func (f Field) Bounded() bool { return usable(f.Min) && usable(f.Max) }

type fieldJSON struct {
	Name string   `json:"name"`
	Min  *float64 `json:"min,omitempty"`
	Max  *float64 `json:"max,omitempty"`
}

// MarshalJSON leaves out infinite bounds, which JSON cannot hold.
func (f Field) MarshalJSON() ([]byte, error) {
	out := fieldJSON{Name: f.Name}
	if !math.IsInf(f.Min, 0) {
		out.Min = &f.Min
	}
	if !math.IsInf(f.Max, 0) {
		out.Max = &f.Max
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads an absent or null bound as no bound.
func (f *Field) UnmarshalJSON(data []byte) error {
	*f = Unbounded("")
	in := fieldJSON{Min: &f.Min, Max: &f.Max}
	err := json.Unmarshal(data, &in)
	f.Name = in.Name
	return err
}

// StartField is a starting condition that [Start] may set.
type StartField struct {
	Name string  `json:"name"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	// Controllable fields are the tester's to choose. The others are facts of the
	// site, such as where its stairs are.
	Controllable bool `json:"controllable,omitempty"`
	// Whole fields take whole numbers only.
	Whole bool `json:"whole,omitempty"`
}

// FailureKind is a way to fail and how much it matters.
type FailureKind struct {
	Name string  `json:"name"`
	Risk float64 `json:"risk"`
}

// FieldIndex returns the position of the named field, or -1.
func FieldIndex(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}

// FieldNames lists the names of fields.
func FieldNames(fields []Field) []string {
	return names(fields, func(f Field) string { return f.Name })
}

// FailureNames lists the names of the kinds of failure.
func (s *Spec) FailureNames() []string {
	return names(s.Failures, func(f FailureKind) string { return f.Name })
}

func names[T any](items []T, name func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = name(item)
	}
	return out
}

// MarginIndex returns the margin's position among the measurements, or -1.
func (s *Spec) MarginIndex() int { return FieldIndex(s.Measurements, s.Margin) }

// Risk sums the risks of failures.
func (s *Spec) Risk(failures []Failure) float64 {
	total := 0.0
	for _, failure := range failures {
		total += s.Failures[failure.Kind].Risk
	}
	return total
}

// HighestRisk is that of the worst kind of failure.
func (s *Spec) HighestRisk() float64 {
	highest := 0.0
	for _, failure := range s.Failures {
		highest = max(highest, failure.Risk)
	}
	return highest
}

// Reward is what reaching state is worth to whoever chooses the actions.
func (s *Spec) Reward(state *State) float64 {
	if s.Rewarded {
		return state.Reward
	}
	return s.Risk(state.Failures)
}

// Aimless reports whether there is nothing to find or to gain, until requirements are added.
func (s *Spec) Aimless() bool { return len(s.Failures) == 0 && !s.Rewarded }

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

// SameNames returns an error unless the system, which has got, has the names that are wanted.
func SameNames(what string, want, got []string) error {
	if len(want) != len(got) {
		return fmt.Errorf("the system has %d %s, not %d", len(got), what, len(want))
	}
	for i := range want {
		if want[i] != got[i] {
			return fmt.Errorf("among its %s the system has %q in place of %q", what, got[i], want[i])
		}
	}
	return nil
}
