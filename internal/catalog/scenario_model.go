package catalog

import "github.com/gauntlet/gauntlet/env/scenario"

// These belong to scenario models.
type (
	// Exploration is all that a model can do.
	Exploration = scenario.Exploration
	// Coverage counts one kind of label.
	Coverage = scenario.Coverage
)

// ErrTooLarge is wrapped by an exploration that passes a limit.
var ErrTooLarge = scenario.ErrTooLarge

// Modelled is implemented by the options of systems that are scenario models.
type Modelled interface {
	Load() (*scenario.Model, error)
	Source() ([]byte, error)
	Covering
}

// Covering is implemented by the options of systems whose labels a summary counts.
type Covering interface {
	Coverage(covered func(label int) bool) []Coverage
}
