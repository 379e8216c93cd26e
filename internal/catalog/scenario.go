package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/scenario"
)

var scenarioSystem = system("scenario", "your own model: a Petri net, stimuli, expected adaptations and assertions", scenario.DefaultConfig,
	func(_ context.Context, config scenario.Config, lanes int) (env.Game, error) {
		return scenario.New(config, lanes)
	})
