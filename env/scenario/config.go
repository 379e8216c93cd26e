package scenario

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Config names a model and says how it is played.
type Config struct {
	Model   string `yaml:"model" path:"courier drone cinderella cluster" help:"a model file, or a built-in model: courier, drone, cinderella or cluster"`
	Fault   string `yaml:"fault" help:"which of the model's sut.faults the system has; the first if empty"`
	Aim     string `yaml:"aim" oneof:"model coverage transitions states pairs" help:"what pays the tester: failures or the model's own reward, or else what a step covers for the first time in its episode"`
	Horizon int    `yaml:"horizon" min:"0" max:"100000" help:"the most decisions in an episode; 0 for the model's own"`

	// compiled serves drawings and summaries.
	compiled *Model
}

// DefaultConfig names no model.
func DefaultConfig() Config { return Config{Aim: "model"} }

// New makes the game of a model against its own handlers.
func New(config Config, lanes int) (env.Game, error) {
	model, err := Load(config)
	if err != nil {
		return nil, err
	}
	return model.Game(lanes), nil
}

// Source returns the text of the config's model.
func (c *Config) Source() ([]byte, error) {
	if text, builtIn := configs.Scenario(c.Model); builtIn {
		return text, nil
	}
	return os.ReadFile(c.Model)
}

func (c *Config) document() (*config.Document, error) {
	if text, builtIn := configs.Scenario(c.Model); builtIn {
		return config.Parse("model "+c.Model, ".", text)
	}
	if c.Model == "" {
		return nil, setting.Errorf("model", "is required: a model file, or a built-in model such as courier")
	}
	return config.Load(c.Model)
}

// Load reads and compiles a model. A mistake in it is blamed on its line, now or when play reaches it.
func Load(config Config) (*Model, error) {
	model, err := LoadStored(config)
	if err == nil && model.slip != nil {
		return nil, model.slip
	}
	return model, err
}

// LoadStored is [Load] for the model of a stored run or case, which must go on playing as it did,
// even if it looks misspelt.
func LoadStored(config Config) (*Model, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	document, err := config.document()
	if err != nil {
		return nil, err
	}
	return read(document, config)
}

func read(document *config.Document, config Config) (*Model, error) {
	written := &file{}
	written.Net.Bound, written.RL.Horizon = 1000, 100
	if err := document.Decode(written, nil); err != nil {
		return nil, err
	}
	model, err := compile(document, written, config.Aim)
	if err != nil {
		return nil, err
	}
	if config.Fault != "" {
		if model.fault = slices.Index(written.SUT.Faults, config.Fault); model.fault < 0 {
			return nil, setting.Errorf("fault", "the model has no fault %q; %s", config.Fault, setting.Suggest(config.Fault, written.SUT.Faults))
		}
	}
	model.spec.Horizon = cmp.Or(config.Horizon, written.RL.Horizon)
	return model, nil
}

// Load is [Load] for whoever holds the config by an interface.
func (c *Config) Load() (*Model, error) { return Load(*c) }

// loaded gives nil if the model can no longer be read.
func (c *Config) loaded() *Model {
	if c.compiled == nil {
		c.compiled, _ = LoadStored(Config{Model: c.Model, Aim: c.Aim})
	}
	return c.compiled
}

// Slip returns what [Load] refuses and [LoadStored] does not, unless the model is still the one
// with which the recorded version of a system begins.
func (c *Config) Slip(recorded string) error {
	if m := c.loaded(); m != nil && !strings.HasPrefix(recorded, m.spec.Version) {
		return m.slip
	}
	return nil
}

// Coverage sorts the labels of the config's model by kind, given which of them a run has covered.
func (c *Config) Coverage(covered func(label int) bool) []Coverage {
	if m := c.loaded(); m != nil {
		return m.Coverage(covered)
	}
	return nil
}

// Warnings lists what is allowed in the config's model but looks like a mistake, each with its line.
func (c *Config) Warnings() []string {
	m := c.loaded()
	switch {
	case m == nil:
		return nil
	case m.slip != nil:
		return append([]string{m.slip.Error()}, m.warnings...)
	}
	return m.warnings
}
