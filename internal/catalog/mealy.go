package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/transducer"
)

var mealySystem = system("mealy", "your own Mealy machine, from a DOT file, and optionally another as its specification",
	func() transducer.Config { return transducer.Config{} },
	func(_ context.Context, config transducer.Config, lanes int) (env.Game, error) {
		return transducer.New(config, lanes)
	})
