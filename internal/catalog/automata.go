package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/broadcast"
	"github.com/gauntlet/gauntlet/model/automata"
)

var automataSystem = system("automata", "your own model: communicating automata whose messages may be lost, wrong or late", automata.DefaultConfig,
	func(_ context.Context, config automata.Config, lanes int) (env.Game, error) {
		return broadcast.New(config, lanes)
	})
