package env

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// DefaultTolerance absorbs rounding that differs between machines.
const DefaultTolerance = 1e-6

// Difference says in words how got departs from want, or returns "" if it does not.
// Numbers agree within tolerance, which is relative for sizes above 1.
func Difference(spec *Spec, want, got *State, tolerance float64) string {
	numbers := cmp.Or(
		fieldDifference(spec.Observation, want.Observation, got.Observation, tolerance),
		fieldDifference(spec.Measurements, want.Measurements, got.Measurements, tolerance),
	)
	switch {
	case numbers != "":
		return numbers
	case !slices.Equal(want.Failures, got.Failures):
		return fmt.Sprintf("it reports %s instead of %s", describe(spec, got.Failures), describe(spec, want.Failures))
	case want.End != got.End:
		return fmt.Sprintf("the episode is %s instead of %s", got.End, want.End)
	case !slices.Equal(want.Mask, got.Mask):
		return "other actions are legal"
	case want.End == Running && !slices.EqualFunc(want.Probabilities, got.Probabilities, func(a, b float64) bool { return near(a, b, tolerance) }):
		return "the actions have other probabilities"
	case !near(want.Reward, got.Reward, tolerance):
		return fmt.Sprintf("the reward is %v instead of %v", got.Reward, want.Reward)
	}
	return ""
}

func fieldDifference(fields []Field, want, got []float64, tolerance float64) string {
	if len(want) != len(got) {
		return fmt.Sprintf("it reports %d values instead of %d", len(got), len(want))
	}
	for i := range want {
		if !near(want[i], got[i], tolerance) {
			return fmt.Sprintf("%q is %v instead of %v", fields[i].Name, got[i], want[i])
		}
	}
	return ""
}

func near(want, got, tolerance float64) bool {
	return math.Abs(want-got) <= tolerance*max(1, math.Abs(want))
}

func describe(spec *Spec, failures []Failure) string {
	if len(failures) == 0 {
		return "no failure"
	}
	return strings.Join(names(failures, func(f Failure) string {
		return fmt.Sprintf("%q", FailureTitle(spec.Failures[f.Kind].Name, f.Signature))
	}), " and ")
}

// FailureTitle names a distinct failure for people.
func FailureTitle(name, signature string) string {
	if signature == "" {
		return name
	}
	return name + " (" + signature + ")"
}
