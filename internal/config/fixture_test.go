package config_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/internal/config"
)

type run struct {
	System     system        `yaml:"system" help:"The system under test."`
	Tester     config.Choice `yaml:"tester"`
	Steps      int64         `yaml:"steps" min:"1" help:"The budget."`
	Seed       int64         `yaml:"seed"`
	TimeLimit  time.Duration `yaml:"time_limit"`
	Checkpoint struct {
		Keep uint8 `yaml:"keep"`
	} `yaml:"checkpoint"`
}

type system struct {
	config.Choice `yaml:",inline"`
	Lanes         int                `yaml:"lanes"`
	Signature     map[string]float64 `yaml:"signature"`
}

type process struct {
	Command []string `yaml:"command"`
	Dir     string   `yaml:"dir" path:"true"`
	Models  []string `yaml:"models" path:"builtin"`
	Name    string   `yaml:"name"`
}

type grid struct {
	Width  int        `yaml:"width" max:"100"`
	Wrap   bool       `yaml:"wrap"`
	Slip   *float32   `yaml:"slip"`
	Routes [][][2]int `yaml:"routes"`
}

type learner struct {
	Rate   float64 `yaml:"rate"`
	Hidden []int   `yaml:"hidden"`
}

type dqn struct {
	learner `yaml:",inline"`
	Loss    string `yaml:"loss" oneof:"huber squared" help:"What training minimises."`
}

type dfp struct {
	learner `yaml:",inline"`
	Goal    []goal `yaml:"goal"`
}

type goal struct {
	Measurement string               `yaml:"measurement"`
	Inside      map[string][2]string `yaml:"inside"`
	Weight      float64              `yaml:"weight" help:"How much it counts."`
}

var kinds = config.Kinds{
	"system": {
		{Name: "process", Defaults: func() any { return &process{Dir: "."} }},
		{Name: "grid", Defaults: func() any { return &grid{Width: 8} }},
	},
	"tester": {
		{Name: "auto", Defaults: func() any { return &struct{}{} }},
		{Name: "random", Defaults: func() any { return &struct{}{} }},
		{Name: "dqn", Defaults: func() any { return &dqn{learner{0.01, []int{64, 64}}, "huber"} }},
		{Name: "dfp", Defaults: func() any { return &dfp{Goal: []goal{{Measurement: "margin", Weight: -1}}} }},
	},
}

const configDir = "/configs"

// read decodes text over the defaults, after applying --set flags.
func read(text string, sets ...string) (run, error) {
	result := run{Tester: config.Choice{Kind: "auto"}, Steps: 100}
	result.System.Signature = map[string]float64{"x": 1}
	document, err := config.Parse("c.yaml", configDir, []byte(text))
	if err != nil {
		return result, err
	}
	for _, assignment := range sets {
		if err := document.Set(assignment); err != nil {
			return result, err
		}
	}
	err = document.Decode(&result, kinds)
	return result, err
}

func mustRead(t *testing.T, text string, sets ...string) run {
	t.Helper()
	result, err := read(text, sets...)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return result
}

// wantError checks for a config.Error whose message starts with want.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*config.Error](err); !ok || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got  %v (%T)\nwant %s", err, err, want)
	}
}
