package catalog

import (
	"github.com/gauntlet/gauntlet/env/transducer"
	"github.com/gauntlet/gauntlet/model/mealy"
)

// LoadMachine reads a Mealy machine as the system mealy does, and returns its text too.
func LoadMachine(name string) (*mealy.Machine, []byte, error) { return transducer.Load(name) }
