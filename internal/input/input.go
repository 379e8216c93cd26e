// Package input tells the errors that are the user's to mend, which end a command with exit code 2, from all others.
package input

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Blame makes an error the user's to mend. Nil stays nil.
func Blame(err error) error {
	if err == nil {
		return nil
	}
	return mistake{err}
}

// Errorf returns an error that is the user's to mend.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// Is reports whether err blames the user's input.
func Is(err error) bool {
	return errors.As(err, new(mistake)) || errors.As(err, new(*config.Error)) || errors.As(err, new(*setting.Error))
}

// OneOf refuses a flag's value unless it is known, and names the nearest that is.
func OneOf[T ~string](flag string, chosen T, known ...T) error {
	if slices.Contains(known, chosen) {
		return nil
	}
	var names []string
	for _, name := range known {
		names = append(names, string(name))
	}
	return Errorf("there is no %s %q; %s", flag, chosen, setting.Suggest(string(chosen), names))
}

// AtMost refuses a number past its limit.
func AtMost(what string, value, limit int) error {
	if value > limit {
		return Errorf("%s is %d; the limit is %d", what, value, limit)
	}
	return nil
}
