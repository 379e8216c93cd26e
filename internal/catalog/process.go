package catalog

import (
	"cmp"
	"context"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/internal/controller"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// FallbackHorizon keeps the episodes of a system that never ends them short enough to replay.
const FallbackHorizon = 1000

type processOptions struct {
	process.Config `yaml:",inline"`
	Controller     *controller.Config `yaml:"controller" help:"an ONNX network that Gauntlet runs in the loop, for a system that declares control"`
	Horizon        int                `yaml:"horizon" min:"0" max:"10000000" help:"the most steps in an episode; 0 for the system's own limit, or 1000 if it declares none"`
}

func (o *processOptions) SetDir(dir string) { o.Dir = dir }

func defaultProcess() processOptions { return processOptions{Config: process.DefaultConfig()} }

func openProcess(ctx context.Context, options processOptions, lanes int) (_ env.Game, err error) {
	if options.NewController, err = plantController(options.Controller); err != nil {
		return nil, err
	}
	if options.Config, err = withSecrets(options.Config); err != nil {
		return nil, err
	}
	game, err := process.Open(ctx, options.Config, lanes)
	if err != nil {
		return nil, err
	}
	horizon, err := options.horizon(game.Spec())
	if err != nil {
		_ = game.Close()
		return nil, err
	}
	return env.WithHorizon(game, cmp.Or(horizon, FallbackHorizon)), nil
}

func defaultProcessLink() processOptions {
	options := defaultProcess()
	options.Restarts, options.Timeout = 0, 10*time.Second
	return options
}

func openProcessLink(ctx context.Context, options processOptions) (*process.Link, error) {
	if options.Controller != nil {
		return nil, setting.Errorf("controller", "Gauntlet does not control a physical system; run the network in its driver")
	}
	config, err := withSecrets(options.Config)
	if err != nil {
		return nil, err
	}
	link, err := process.OpenLink(ctx, config)
	if err != nil {
		return nil, err
	}
	if link.Spec().Horizon, err = options.horizon(link.Spec()); err != nil {
		_ = link.Close()
	}
	return link, err
}

// horizon is 0 if neither the config nor the system has one.
func (o processOptions) horizon(spec *env.Spec) (int, error) {
	if spec.Horizon > 0 && o.Horizon > spec.Horizon {
		return 0, setting.Errorf("horizon", "the system ends its episodes after %d steps, so it cannot be %d", spec.Horizon, o.Horizon)
	}
	return cmp.Or(o.Horizon, spec.Horizon), nil
}
