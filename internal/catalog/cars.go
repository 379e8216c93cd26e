package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cars"
)

var carsSystem = system("cars", "five cars that chase each other, to be judged by requirements", cars.DefaultConfig,
	func(_ context.Context, config cars.Config, lanes int) (env.Game, error) {
		return cars.New(config, lanes)
	})
