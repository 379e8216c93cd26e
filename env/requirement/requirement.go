// Package requirement makes an oracle of formulas in signal temporal logic: around any game,
// each one's robustness becomes a measurement and its violation a failure.
package requirement

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/stl"
)

const (
	// Key is the config's section, under which errors are blamed.
	Key = "requirements"
	// MaxCount is the most requirements on one game.
	MaxCount = 1000
	// LeastMargin is the measurement that is the margin when there are several ways to fail.
	LeastMargin = "least_margin"
	// DefaultCeiling stands for an unbounded robustness when not even the signals' sizes give a ceiling.
	DefaultCeiling = 1e6
)

// Requirement is something that every episode must satisfy.
type Requirement struct {
	Name    string   `yaml:"name" help:"names its failure, and the measurement that holds its robustness"`
	Formula string   `yaml:"formula" help:"in signal temporal logic, as in always[0,30] (gap > 2)"`
	Risk    *float64 `yaml:"risk" above:"0" max:"1e30" help:"how much a violation matters; 1 if left out"`
	Ceiling *float64 `yaml:"ceiling" above:"0" max:"1e30" help:"the robustness to report while nothing bounds it; by default the most that the fields' ranges allow"`
}

// Check returns the first mistake that can be seen without the system.
func Check(requirements []Requirement) error {
	formulas, err := parse(requirements)
	for i, formula := range formulas {
		if formula.Ambiguity != nil {
			return setting.Errorf(keyOf(i, "formula"), "%v", formula.Ambiguity)
		}
	}
	return err
}

// CheckStored is [Check] for what a run or a case has kept, whose formulas must go on meaning
// what they did, even if they can be read in two ways.
func CheckStored(requirements []Requirement) error {
	_, err := parse(requirements)
	return err
}

func parse(requirements []Requirement) ([]*stl.Formula, error) {
	if len(requirements) > MaxCount {
		return nil, setting.Errorf(Key, "there are %d; the limit is %d", len(requirements), MaxCount)
	}
	formulas := make([]*stl.Formula, len(requirements))
	for i, r := range requirements {
		err := setting.CheckName(keyOf(i, "name"), r.Name)
		switch {
		case err != nil:
			return nil, err
		case strings.TrimSpace(r.Name) == "" || strings.TrimSpace(r.Formula) == "":
			return nil, setting.Errorf(keyOf(i, ""), "needs a name and a formula")
		case slices.ContainsFunc(requirements[:i], func(other Requirement) bool { return other.Name == r.Name }):
			return nil, setting.Errorf(keyOf(i, "name"), "another requirement is named %q", r.Name)
		}
		if formulas[i], err = stl.Parse(r.Formula); err != nil {
			return nil, setting.Errorf(keyOf(i, "formula"), "%v", err)
		}
	}
	return formulas, setting.Under(Key, setting.Check(requirements))
}

func keyOf(index int, key string) string { return setting.Join(Key+"."+strconv.Itoa(index), key) }

// rule is a requirement that has found its signals in a system.
type rule struct {
	name    string
	formula *stl.Formula
	// sampled rules read the system's timestamped signals, the others its fields at each step.
	sampled bool
	columns []int
	// ceiling is 0 if the ranges give none, and then each episode has its own.
	ceiling float64
	ranges  []stl.Range
	negated *stl.Formula
}

// ceilingFrom puts the ceiling on the scale of an episode's first sample, if there is one,
// because a vast one would drown the differences that learning testers go by.
func (r *rule) ceilingFrom(samples []float64, scratch []stl.Range) float64 {
	const growth = 10
	ranges := scratch[:0]
	ranges = append(ranges, r.ranges...)
	for i, column := range r.columns {
		size := 1.0
		if len(samples) > 1+column {
			size = max(size, math.Abs(samples[1+column]))
		}
		if ranges[i].Min <= -env.MaxValue {
			ranges[i].Min = min(-growth*size, ranges[i].Max)
		}
		if ranges[i].Max >= env.MaxValue {
			ranges[i].Max = max(growth*size, ranges[i].Min)
		}
	}
	if ceiling := max(r.formula.Ceiling(ranges), r.negated.Ceiling(ranges), stl.Barely); ceiling <= env.MaxValue {
		return ceiling
	}
	return DefaultCeiling
}

func bind(r Requirement, formula *stl.Formula, spec *env.Spec) (rule, error) {
	fields := slices.Concat(spec.Observation, spec.Measurements)
	names := env.FieldNames(fields)
	unsampled := slices.IndexFunc(formula.Signals, func(s stl.Signal) bool { return !slices.Contains(spec.Signals, s.Name) })
	bound := rule{name: r.Name, formula: formula, sampled: unsampled < 0 && len(formula.Signals) > 0}
	for _, s := range formula.Signals {
		if known := slices.Concat(spec.Signals, names); !slices.Contains(known, s.Name) {
			return bound, &stl.Error{Column: s.Column, Problem: fmt.Sprintf("the system reports no %q; %s", s.Name, setting.Suggest(s.Name, known))}
		}
	}
	var ranges []stl.Range
	for _, s := range formula.Signals {
		column, field := slices.Index(names, s.Name), env.Unbounded(s.Name)
		if column >= 0 {
			field = fields[column]
		}
		if bound.sampled {
			column = slices.Index(spec.Signals, s.Name)
		} else if column < 0 {
			other := formula.Signals[unsampled]
			return bound, &stl.Error{Column: other.Column, Problem: fmt.Sprintf(
				"%q is reported once a step but %q in timestamped samples, and a formula has one clock; report both as signals", other.Name, s.Name)}
		}
		bound.columns, ranges = append(bound.columns, column), append(ranges, stl.Range{Min: field.Min, Max: field.Max})
	}
	if r.Ceiling != nil {
		bound.ceiling = *r.Ceiling
	} else if bound.ceiling = max(formula.Ceiling(ranges), stl.Barely); bound.ceiling > env.MaxValue {
		bound.ceiling, bound.ranges, bound.negated = 0, ranges, formula.Negated()
	}
	return bound, nil
}

// extend returns the spec of a system that has the requirements, and their rules.
func extend(own *env.Spec, requirements []Requirement) (*env.Spec, []rule, error) {
	formulas, err := parse(requirements)
	if err != nil {
		return nil, nil, err
	}
	spec, rules := *own, make([]rule, len(requirements))
	spec.Measurements, spec.Failures = slices.Clone(own.Measurements), slices.Clone(own.Failures)
	taken := slices.Concat(own.FailureNames(), env.FieldNames(own.Observation), env.FieldNames(own.Measurements))
	for i, r := range requirements {
		if rules[i], err = bind(r, formulas[i], own); err != nil {
			return nil, nil, setting.Errorf(keyOf(i, "formula"), "%v", err)
		}
		if slices.Contains(taken, r.Name) || r.Name == LeastMargin {
			return nil, nil, setting.Errorf(keyOf(i, "name"), "%q already names a field or a failure; choose another name", r.Name)
		}
		spec.Margin, spec.Measurements = r.Name, append(spec.Measurements, env.Unbounded(r.Name))
		spec.Failures = append(spec.Failures, env.FailureKind{Name: r.Name, Risk: *cmp.Or(r.Risk, new(1.0))})
	}
	margins := env.FieldNames(spec.Measurements[len(own.Measurements):])
	if own.Margin != "" && len(own.Failures) > 0 {
		margins = append(margins, own.Margin)
	}
	if spec.Margins = nil; len(margins) > 1 {
		spec.Margins = margins
	}
	if len(spec.Failures) > 1 {
		if slices.Contains(taken, LeastMargin) {
			return nil, nil, setting.Errorf(Key, "add the measurement %q, which the system already has", LeastMargin)
		}
		spec.Margin, spec.Measurements = LeastMargin, append(spec.Measurements, env.Unbounded(LeastMargin))
	}
	spec.Derived = len(spec.Measurements) - len(own.Measurements)
	return &spec, rules, nil
}
