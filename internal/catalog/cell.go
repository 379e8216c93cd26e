package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cell"
)

var cellSystem = system("cell", "a production cell whose robots and carts take new roles when parts fail", cell.DefaultConfig,
	func(_ context.Context, config cell.Config, lanes int) (env.Game, error) {
		return cell.New(config, lanes)
	})

var pillsSystem = system("pills", "a pill plant that routes recipes over one-way belts and finite stock", cell.DefaultPillsConfig,
	func(_ context.Context, config cell.PillsConfig, lanes int) (env.Game, error) {
		return cell.NewPills(config, lanes)
	})
