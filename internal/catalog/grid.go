package catalog

import (
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/env/grid"
	"github.com/gauntlet/gauntlet/internal/influence"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

type gridOptions struct {
	grid.Config `yaml:",inline"`
	Influence   string `yaml:"influence" path:"true" help:"a file from 'gauntlet model influence', which then gives the plants' trust"`
}

func defaultGrid() gridOptions { return gridOptions{Config: grid.DefaultConfig()} }

func openGrid(_ context.Context, options gridOptions, lanes int) (env.Game, error) {
	mock, err := loadInfluence(options.Influence)
	if err != nil {
		return nil, err
	}
	return grid.New(options.Config, mock, lanes)
}

func (o *gridOptions) Contenders() ([]corridor.Contender, error) {
	mock, err := loadInfluence(o.Influence)
	if err != nil {
		return nil, err
	}
	return grid.Contenders(o.Config, mock)
}

func loadInfluence(path string) (grid.Influence, error) {
	if path == "" {
		return nil, nil
	}
	file, err := textfile.ReadRegular(path)
	if err != nil {
		return nil, setting.Errorf("influence", "%v", err)
	}
	backend, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	function, err := influence.Unmarshal(file, backend)
	if err != nil {
		return nil, setting.Errorf("influence", "cannot use %q: %v", path, err)
	}
	return function, nil
}
