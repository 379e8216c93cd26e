package run

import "github.com/gauntlet/gauntlet/internal/setup"

// The names by which the self-test knows package setup's.
type (
	// Computing is [setup.Computing].
	Computing = setup.Computing
	// Override is [setup.Override].
	Override = setup.Override
)

// Libtorch is [setup.Libtorch].
const Libtorch = setup.Libtorch

// Load is [setup.Load].
var Load = setup.Load
