package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/env/grid"
)

type gridOptions struct {
	grid.Config `yaml:",inline"`
}

func defaultGrid() gridOptions { return gridOptions{Config: grid.DefaultConfig()} }

func openGrid(_ context.Context, options gridOptions, lanes int) (env.Game, error) {
	return grid.New(options.Config, nil, lanes)
}

func (o *gridOptions) Contenders() ([]corridor.Contender, error) {
	return grid.Contenders(o.Config, nil)
}
