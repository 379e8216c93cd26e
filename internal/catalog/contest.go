package catalog

import "github.com/gauntlet/gauntlet/env/corridor"

// Contest is implemented by the options of systems whose mechanisms can be rated.
type Contest interface {
	Contenders() ([]corridor.Contender, error)
}

// Wearing is implemented by the options of systems that use something up as they run.
// StopWear keeps that from happening, so that only faults change what is solvable.
type Wearing interface {
	StopWear()
}
