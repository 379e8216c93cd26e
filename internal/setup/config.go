// Package setup reads a config, and builds the system, the game and the tester that it asks for.
package setup

import (
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/estimate"
)

// Config is a config file.
type Config struct {
	System System        `yaml:"system" help:"the system under test; 'gauntlet list' shows the kinds"`
	Tester config.Choice `yaml:"tester" help:"who tries to break it; 'gauntlet list' shows the kinds"`

	Requirements []requirement.Requirement `yaml:"requirements" help:"formulas in signal temporal logic, each with a name and a risk; a violation is a failure"`

	LearnedOracles []acceptor.Config `yaml:"learned_oracles" help:"automata that read each episode as a trace; a rejection is a failure"`

	WarmStart string `yaml:"warm_start" path:"true" help:"a run's folder or policy file, whose weights the tester starts from"`

	Objective Objective `yaml:"objective" help:"what the tester seeks, and what it may spend"`
	Phases    []Phase   `yaml:"phases" help:"test phases, between which the system may learn and the objective change"`

	Start agent.StartConfig `yaml:"start" help:"how episodes begin: start fields to fix, to narrow or to hand to the tester"`

	Randomize env.Randomization `yaml:"randomize" help:"noise, slip and delay between the tester and the system, drawn for each episode from [lowest, highest]"`

	Steps         int64         `yaml:"steps" min:"1" help:"the budget, in system steps"`
	Seed          int64         `yaml:"seed" min:"0" help:"the same seed gives the same run"`
	TimeLimit     time.Duration `yaml:"time_limit" min:"0" help:"stop after this long, such as 90s or 2h; 0 for no limit"`
	StopAtFailure bool          `yaml:"stop_at_failure" help:"stop at the first failure"`
	Tolerance     float64       `yaml:"tolerance" min:"0" help:"how far a number may stray when an episode is repeated"`

	Computing `yaml:",inline"`

	Checkpoint struct {
		Every      time.Duration `yaml:"every" min:"0" help:"the time between checkpoints; 0 for none by time"`
		EverySteps int64         `yaml:"every_steps" min:"0" help:"the steps between checkpoints; 0 for none by count"`
	} `yaml:"checkpoint"`
	MetricsEvery int64 `yaml:"metrics_every" min:"1" help:"steps between rows of metrics/"`
	TensorBoard  bool  `yaml:"tensorboard" help:"also write them as event files, in tensorboard/"`
	Keep         struct {
		Cases          int   `yaml:"cases" min:"1" help:"the most files in failures/; the riskiest are kept"`
		StepsMegabytes int64 `yaml:"steps_megabytes" min:"0" max:"1e9" help:"past this size, steps/ takes only the episodes of cases"`
	} `yaml:"keep"`

	Estimate estimate.Config `yaml:"estimate" help:"the nominal disturbances, and how 'gauntlet estimate' samples them"`

	Compare Comparing `yaml:"compare" help:"what 'gauntlet compare' runs"`
}

// System is a config's system section.
type System struct {
	config.Choice `yaml:",inline"`
	Lanes         int                `yaml:"lanes" min:"1" max:"4096" help:"copies of the system that play at once"`
	Signature     map[string]float64 `yaml:"signature" above:"0" help:"tell failures apart by these fields, in bins of these widths, as in {x: 0.5}"`
}

func defaultConfig() Config {
	c := Config{
		System: System{Lanes: 1}, Tester: config.Choice{Kind: "auto"}, Start: agent.DefaultStartConfig(),
		Steps: 10_000, Seed: 1, Tolerance: env.DefaultTolerance,
		Computing: OnCPU, MetricsEvery: 100, TensorBoard: true,
		Compare: DefaultComparing(), Estimate: estimate.DefaultConfig(),
	}
	c.Checkpoint.Every, c.Keep.Cases, c.Keep.StepsMegabytes = 30*time.Second, 1000, 256
	return c
}

// Comparing is a config's compare section.
type Comparing struct {
	Testers            []string     `yaml:"testers" help:"kinds of tester; random is always added"`
	Variants           config.Value `yaml:"variants" help:"further contenders: names, each with the settings that it changes"`
	Grid               config.Value `yaml:"grid" help:"dotted keys, each with a list of values; every combination is run"`
	Against            config.Value `yaml:"against" help:"the system's old version: a config or preset, or the system settings that differ"`
	comparison.Options `yaml:",inline"`
}

// DefaultComparing names nothing to compare.
func DefaultComparing() Comparing { return Comparing{Options: comparison.DefaultOptions()} }
