package env

import (
	"fmt"
)

// Positions maps each of names to its position.
func Positions(names []string) map[string]int {
	positions := make(map[string]int, len(names))
	for i, name := range names {
		positions[name] = i
	}
	return positions
}

func names[T any](items []T, name func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = name(item)
	}
	return out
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
