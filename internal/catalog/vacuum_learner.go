package catalog

import (
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/vacuum"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// vacuumLearner goes on with the deep Q-learning that made the vacuum's controller.
type vacuumLearner struct {
	*vacuumOptions
	lanes  int
	task   env.Game
	driver *agent.DQN
}

func newVacuumLearner(options *vacuumOptions, lanes int, seed int64, backend nn.Backend) (Learner, error) {
	if isONNX(options.Controller) {
		return nil, errors.New("an ONNX controller cannot go on learning")
	}
	controller, err := loadDriver(options.Controller)
	if err != nil {
		return nil, err
	}
	values, ok := controller.(policy.Values)
	if !ok {
		return nil, errors.New("only a controller that dqn learned can go on learning")
	}
	settings, err := drivingSettings()
	if err != nil {
		return nil, err
	}
	// The controller is past exploring.
	settings.Exploration.From = settings.Exploration.To
	settings.Hidden, settings.Head, settings.Dueling = values.Hidden, string(values.Head), new(values.Dueling)
	v := &vacuumLearner{vacuumOptions: options, lanes: lanes}
	if v.task, err = vacuum.NewPractice(options.Room); err != nil {
		return nil, err
	}
	if v.driver, err = agent.NewDQN(settings, agent.Setup{Spec: vacuum.DrivingSpec(), Lanes: 1, Seed: seed, Backend: backend}); err != nil {
		return nil, err
	}
	return v, agent.WarmStart(v.driver, values)
}

// drivingSettings reads the learner's settings from the preset that trains controllers.
func drivingSettings() (agent.DQNConfig, error) {
	var preset struct {
		Tester       config.Choice `yaml:"tester"`
		System       config.Value  `yaml:"system"`
		Steps        config.Value  `yaml:"steps"`
		MetricsEvery config.Value  `yaml:"metrics_every"`
		Keep         config.Value  `yaml:"keep"`
	}
	document, err := config.Parse("preset vacuum-driving", ".", configs.Driving)
	if err == nil {
		err = document.Decode(&preset, Kinds())
	}
	if err != nil {
		return agent.DQNConfig{}, err
	}
	return *preset.Tester.Options.(*agent.DQNConfig), nil
}

func (v *vacuumLearner) Task() (env.Game, agent.Agent) { return v.task, v.driver }

func (v *vacuumLearner) Lesson(c *cases.Case) (agent.Lesson, bool) {
	last := len(c.Actions) - 1
	start, ok := v.StartBefore(c.Failure, c.Trace[last].Observation, env.Action(c.Actions[last]))
	return agent.Lesson{Start: start}, ok
}

func (v *vacuumLearner) Thaw() error { return nil }

func (v *vacuumLearner) Freeze() ([]byte, error) { return policy.Marshal(v.driver.Policy()) }

func (v *vacuumLearner) Adopt(file []byte) (env.Game, error) {
	driver, err := readDriver(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotLearned, err)
	}
	return vacuum.New(v.Config, asController(driver), v.lanes)
}

func (v *vacuumLearner) File() (extension, key string) { return ".safetensors", "controller" }
