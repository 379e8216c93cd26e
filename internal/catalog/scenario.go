package catalog

import (
	"context"
	"errors"
	"os"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/env/scenario"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// terminal is shared by all games, as standard input is.
var terminal = scenario.NewTerminal(os.Stdin, os.Stderr)

type scenarioOptions struct {
	scenario.Config `yaml:",inline"`
	Process         *process.Config `yaml:"process" help:"a program that answers the model's calls in place of its handlers, as in {command: [python3, robot.py]}"`
	Manual          bool            `yaml:"manual" help:"a person at the terminal answers the model's calls in place of its handlers"`
}

// IsOutside reports whether a system's options reach beyond Gauntlet; see [Outside].
func IsOutside(options any) bool {
	if o, ok := options.(*scenarioOptions); ok {
		return o.Process != nil || o.Manual
	}
	_, outside := options.(Outside)
	return outside
}

// ReadsInput reports whether a system's options claim standard input.
func ReadsInput(options any) bool {
	o, ok := options.(*scenarioOptions)
	return ok && o.Manual
}

func defaultScenario() scenarioOptions { return scenarioOptions{Config: scenario.DefaultConfig()} }

func openScenario(ctx context.Context, options scenarioOptions, lanes int) (env.Game, error) {
	switch {
	case options.Manual && options.Process != nil:
		return nil, setting.Errorf("manual", "cannot be used with process; choose one")
	case options.Manual && lanes > 1:
		return nil, setting.Errorf("lanes", "must be 1 for a person at the terminal")
	}
	model, err := scenario.LoadStored(options.Config)
	switch {
	case err != nil:
		return nil, err
	case !IsOutside(&options):
		return model.Game(lanes), nil
	case model.Faulty():
		return nil, setting.Errorf("fault", "belongs to the model's own handlers, which a program or a person replaces; leave it out, or name the model's first")
	case options.Manual:
		return model.Connect(scenario.NewPerson(ctx, model, terminal)), nil
	}
	return connectProcess(ctx, model, *options.Process, lanes)
}

func connectProcess(ctx context.Context, model *scenario.Model, config process.Config, lanes int) (env.Game, error) {
	config, err := withSecrets(config)
	if err != nil {
		return nil, setting.Under("process", err)
	}
	var systems []scenario.System
	var version string
	for range lanes {
		remote := scenario.NewRemote(model)
		caller, err := process.NewCaller(ctx, config, remote.Greet)
		if err != nil {
			return nil, errors.Join(setting.Under("process", err), model.Connect(systems...).Close())
		}
		remote.Wire, version = caller, remote.Version
		systems = append(systems, remote)
	}
	game := model.Connect(systems...)
	if version != "" {
		game.Spec().Version += "+" + version
	}
	return process.WithRestarts(game, config.Restarts), nil
}
