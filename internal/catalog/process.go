package catalog

import (
	"cmp"
	"context"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// fallbackHorizon keeps the episodes of a system that never ends them short enough to replay.
const fallbackHorizon = 1000

type processOptions struct {
	process.Config `yaml:",inline"`
	Horizon        int `yaml:"horizon" min:"0" max:"10000000" help:"the most steps in an episode; 0 for the system's own limit, or 1000 if it declares none"`
}

func (o *processOptions) SetDir(dir string) { o.Dir = dir }

func defaultProcess() processOptions { return processOptions{Config: process.DefaultConfig()} }

func openProcess(ctx context.Context, options processOptions, lanes int) (env.Game, error) {
	game, err := process.Open(ctx, options.Config, lanes)
	if err != nil {
		return nil, err
	}
	own := game.Spec().Horizon
	if own > 0 && options.Horizon > own {
		_ = game.Close()
		return nil, setting.Errorf("horizon", "the system ends its episodes after %d steps, so it cannot be %d", own, options.Horizon)
	}
	return env.WithHorizon(game, cmp.Or(options.Horizon, own, fallbackHorizon)), nil
}
