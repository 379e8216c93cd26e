// Package run does what the commands offer: it turns a config into a game and a
// tester, and keeps the run folder.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/estimate"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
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
		Computing: onCPU, MetricsEvery: 100, TensorBoard: true,
		Compare: defaultComparing(), Estimate: estimate.DefaultConfig(),
	}
	c.Checkpoint.Every, c.Keep.Cases, c.Keep.StepsMegabytes = 30*time.Second, 1000, 256
	return c
}

// InputError is the user's to mend: a command, a file or a folder is not as it must be.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// Inputf returns an [InputError].
func Inputf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// IsInput reports whether err blames the user's input.
func IsInput(err error) bool {
	return errors.As(err, new(InputError)) || errors.As(err, new(*config.Error)) || errors.As(err, new(*setting.Error))
}

// Override changes one key of a config on behalf of a flag.
type Override struct{ Flag, Key, Value string }

// Job is a decoded config that can still blame a setting on the line that it came from.
type Job struct {
	Config
	document *config.Document
	stages   []stage
	// unheeded lists the keys that were taken out because the tester would ignore them.
	unheeded []string
	// repeated means that a comparison also runs the job with an earlier seed.
	repeated bool
	// warmCopy is where its comparison keeps the warm start.
	warmCopy string
	// physical means that the system section names a link.
	physical bool
	// answered means that the cases hold the expected answers, so the system needs no oracle.
	answered bool
}

// Load reads a config file or, if there is none of that name, a preset.
func Load(name string, overrides ...Override) (*Job, error) {
	document, err := find(name)
	if err != nil {
		return nil, err
	}
	return decode(document, overrides)
}

func find(name string) (*config.Document, error) {
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() {
		return config.Load(name)
	}
	var names []string
	for _, preset := range configs.Presets() {
		if preset.Name == name {
			return config.Parse("preset "+name, ".", preset.Text)
		}
		names = append(names, preset.Name)
	}
	switch {
	case slices.ContainsFunc(configs.ComponentModels(), func(model configs.Preset) bool { return model.Name == name }):
		return nil, Inputf("%s is a component model, not a config; see 'gauntlet model configurations %[1]s'", name)
	case err == nil:
		return nil, Inputf("%q is a folder, not a config file or a preset", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, Inputf("%q is neither a file nor a preset; %s", name, setting.Suggest(name, names))
	}
	return nil, InputError{err}
}

func decode(document *config.Document, overrides []Override) (*Job, error) {
	for _, o := range withSwitch(overrides) {
		if err := document.SetFlag(o.Flag, o.Key, o.Value); err != nil {
			return nil, err
		}
	}
	job, err := read(document)
	if err != nil {
		return nil, err
	}
	return job, job.refuseUnheeded(overrides)
}

func read(document *config.Document) (*Job, error) {
	if err := refuseSite(document); err != nil {
		return nil, err
	}
	job := &Job{Config: defaultConfig(), document: document}
	if err := document.Decode(&job.Config, catalog.Kinds()); err != nil {
		return nil, err
	}
	if err := cmp.Or(job.checkComputing(), requirement.Check(job.Requirements)); err != nil {
		return nil, document.Locate(err)
	}
	job.fitAim("objective", &job.Objective.Aim, job.Tester.Options)
	job.fitWarmStart()
	return job, job.planPhases()
}

// blame points an error of one section's settings at its line.
func (j *Job) blame(section string, err error) error {
	return j.document.Locate(setting.Under(section, err))
}

// start starts the system. Calls on its game fail once ctx has ended.
func (j *Job) start(ctx context.Context, lanes int) (env.Game, error) {
	game, err := catalog.Open(ctx, j.System.Choice, lanes)
	return game, j.blame("system", err)
}

// open starts one lane of the system as cases know it: with its signatures, but on no terms.
func (j *Job) open(ctx context.Context) (env.Game, error) {
	system, err := j.start(ctx, 1)
	if err != nil {
		return nil, err
	}
	game, err := j.binned(system)
	if err != nil {
		_ = system.Close()
	}
	return game, err
}

func (j *Job) newTester(spec *env.Spec, objective *agent.Objective, seed int64, backend nn.Backend) (agent.Agent, error) {
	starts, err := j.searchedStarts(spec)
	if err != nil {
		return nil, err
	}
	tester, err := catalog.NewTester(j.Tester, agent.Setup{Spec: spec, Lanes: j.System.Lanes, Seed: seed, Objective: objective, Starts: starts, Backend: backend})
	if _, exhaustive := tester.(agent.Exhaustive); err == nil && exhaustive && j.Randomize.Active() {
		return nil, j.document.Locate(setting.Errorf("randomize", "cannot be used with the tester %s, whose search needs every action carried out and reported exactly", j.Tester.Kind))
	}
	return tester, j.blame("tester", err)
}

func (j *Job) isOutside() bool {
	return catalog.IsOutside(j.System.Options) || j.physical
}
