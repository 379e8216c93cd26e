package catalog

import (
	"context"
	"errors"

	"github.com/gauntlet/gauntlet/checkpoints"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/vacuum"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
)

type vacuumOptions struct {
	Controller    string `yaml:"controller" path:"early late" help:"early, late, an ONNX file, or the policy.safetensors of a vacuum-driving run"`
	vacuum.Config `yaml:",inline"`
}

func defaultVacuum() vacuumOptions {
	return vacuumOptions{Controller: "early", Config: vacuum.DefaultConfig()}
}

func openVacuum(_ context.Context, options vacuumOptions, lanes int) (env.Game, error) {
	controller, err := loadController(options.Controller)
	if err != nil {
		return nil, err
	}
	return vacuum.New(options.Config, controller, lanes)
}

func (o *vacuumOptions) Solve(ctx context.Context, seed int64, steps int) (Optimum, error) {
	controller, err := loadController(o.Controller)
	if err != nil {
		return Optimum{}, err
	}
	return vacuum.Solve(ctx, o.Config, controller, seed, steps)
}

func loadController(name string) (vacuum.Controller, error) {
	if isONNX(name) {
		return importDriver(name)
	}
	driver, err := loadDriver(name)
	if err != nil {
		return vacuum.Controller{}, err
	}
	return asController(driver), nil
}

func loadDriver(name string) (policy.Policy, error) {
	file, err := checkpoints.Files.ReadFile("vacuum-" + name + ".safetensors")
	if err != nil {
		file, err = textfile.ReadRegular(name)
	}
	if err != nil {
		return nil, setting.Errorf("controller", "is not early, late or a policy file: %v", err)
	}
	driver, err := readDriver(file)
	if err != nil {
		return nil, setting.Errorf("controller", "cannot use %q: %v", name, err)
	}
	return driver, nil
}

func readDriver(file []byte) (policy.Policy, error) {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	driver, err := policy.Unmarshal(file, backend)
	if err != nil {
		return nil, err
	}
	if _, random := driver.(*policy.Random); random || driver.Spec().Fits(vacuum.DrivingSpec()) != nil {
		return nil, errors.New("it is not a policy that was learned on vacuum-driving")
	}
	return driver, nil
}

func asController(driver policy.Policy) vacuum.Controller {
	state, action := &env.NewStates(driver.Spec(), 1)[0], &env.Action{}
	return vacuum.Controller{Version: policy.Digest(driver)[:12], Move: func(observation []float64) int {
		state.Observation = observation
		driver.Act(state, nil, action)
		return action.Index
	}}
}

func (*vacuumOptions) Placed() []string { return []string{"robot_x", "robot_y"} }
