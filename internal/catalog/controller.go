package catalog

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
	"github.com/gauntlet/gauntlet/env/vacuum"
	"github.com/gauntlet/gauntlet/internal/controller"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// plantController loads a network once for all of a plant's lanes. It is nil without a config.
func plantController(config *controller.Config) (process.NewController, error) {
	if config == nil {
		return nil, nil
	}
	if config.File == "" {
		return nil, setting.Errorf("controller.file", "name the ONNX file")
	}
	network, err := controller.Load(config.File, config.Output)
	if err != nil {
		return nil, setting.Errorf("controller.file", "cannot use %q: %v", config.File, err)
	}
	return func(spec *env.Spec, controls env.Actions) (process.Controller, error) {
		wired, err := config.Wire(network, spec, controls)
		if err != nil {
			return process.Controller{}, setting.Under("controller", err)
		}
		return process.Controller{Version: wired.Version, Decide: wired.Decide}, nil
	}, nil
}

func isONNX(path string) bool { return strings.EqualFold(filepath.Ext(path), ".onnx") }

func importDriver(path string) (vacuum.Controller, error) {
	network, err := controller.Load(path, "")
	if err != nil {
		return vacuum.Controller{}, setting.Errorf("controller", "cannot use %q: %v", path, err)
	}
	task := vacuum.DrivingSpec()
	wired, err := controller.Config{}.Wire(network, task, task.Actions)
	if misfit, ok := errors.AsType[*setting.Error](err); ok {
		return vacuum.Controller{}, setting.Errorf("controller", "%q does not fit vacuum-driving: %s", path, misfit.Problem)
	}
	return vacuum.Controller{Version: wired.Version, Move: func(observation []float64) int {
		action, err := wired.Decide(observation)
		if err != nil {
			return vacuum.NoMove
		}
		return action.Index
	}}, nil
}
