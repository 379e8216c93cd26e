package catalog

import "github.com/gauntlet/gauntlet/env/corridor"

// Contest is implemented by the options of systems whose mechanisms can be rated.
type Contest interface {
	Contenders() ([]corridor.Contender, error)
}
