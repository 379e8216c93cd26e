package setting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Path joins names and list positions into a dotted key.
func Path(parts ...any) (key string) {
	for _, part := range parts {
		key = Join(key, fmt.Sprint(part))
	}
	return key
}

// Find returns the position of a name among the known ones, each of which is what, as in "a state".
func Find(key, what, name string, known []string) (int, error) {
	if i := slices.Index(known, name); i >= 0 {
		return i, nil
	}
	return 0, Errorf(key, "%q is not %s; %s", name, what, Suggest(name, known))
}

// FindAll is [Find] for the list at key, whose names must differ.
func FindAll(key, what string, names, known []string) (positions []int, err error) {
	positions = make([]int, len(names))
	for i, name := range names {
		if positions[i], err = Find(Path(key, i), what, name, known); err != nil {
			return nil, err
		}
	}
	return positions, Distinct(key, names)
}

// Distinct blames the first value of the list at key that repeats an earlier one.
func Distinct[T comparable](key string, values []T) error {
	for i, value := range values {
		if slices.Index(values, value) < i {
			return Errorf(Path(key, i), "%v is listed twice", value)
		}
	}
	return nil
}

// Resembles reports whether a name is near enough to a known one to be taken for a slip.
func Resembles(name string, known []string) bool {
	slips := min(max(2, len(name)/3), len(name)-1)
	return slices.ContainsFunc(known, func(other string) bool {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other)) <= slips
	})
}
