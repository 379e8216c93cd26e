package setting

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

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
	return slices.ContainsFunc(known, func(other string) bool { return slipsBetween(name, other) <= slips })
}

func slipsBetween(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}

// nearestAll lists the known names of which name is most likely a misspelling.
func nearestAll(name string, known []string) (nearest []string) {
	least := max(2, len(name)/3)
	for _, candidate := range known {
		switch d := slipsBetween(name, candidate); {
		case d < least:
			nearest, least = []string{candidate}, d
		case d == least && !slices.Contains(nearest, candidate):
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// Nearest returns the first known name of which name may be a misspelling, or "".
func Nearest(name string, known []string) string { return cmp.Or(nearestAll(name, known)...) }

// Suggest ends a complaint about an unknown name with the nearest known one or two, or
// else with the choices.
func Suggest(name string, known []string) string {
	const listed = 20
	switch nearest := nearestAll(name, known); {
	case len(nearest) == 1:
		return fmt.Sprintf("did you mean %q?", nearest[0])
	case len(nearest) == 2:
		return fmt.Sprintf("did you mean %q or %q?", nearest[0], nearest[1])
	case len(nearest) > 2 && len(known) > listed:
		known = nearest
	case len(known) == 0:
		return "there are none"
	}
	choices := slices.Clone(known[:min(len(known), listed)])
	for i, choice := range choices {
		if CheckName("", choice) != nil {
			choices[i] = strconv.Quote(choice)
		}
	}
	if len(known) > listed {
		choices = append(choices, "...")
	}
	return "choose from " + strings.Join(choices, ", ")
}

// CheckName refuses a name that would break or reorder a line on a terminal. Any script and any emoji will do.
func CheckName(key, name string) error {
	for _, r := range name {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return Errorf(key, "holds the control character %U", r)
		}
	}
	return nil
}
