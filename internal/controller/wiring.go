package controller

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Config says how a network is wired to a plant.
type Config struct {
	File     string    `yaml:"file" path:"true" bare:"true" help:"the ONNX file"`
	Inputs   []string  `yaml:"inputs" help:"the observation fields and measurements that it takes, in order; by default the observation"`
	Mean     []float64 `yaml:"mean" help:"for each input, what is taken off first"`
	Scale    []float64 `yaml:"scale" above:"0" help:"for each input, what it is then divided by"`
	Clip     float64   `yaml:"clip" min:"0" help:"how far from 0 an input may then be; 0 for no limit"`
	Output   string    `yaml:"output" help:"the output to read; by default one named action or actions, or else the first"`
	Smallest bool      `yaml:"smallest" help:"among named controls the smallest score wins, not the largest"`
	Squashed bool      `yaml:"squashed" help:"outputs from -1 to 1 are stretched to the bounds of the controls"`
}

// Wired is a network in one lane's loop.
type Wired struct {
	// Version changes with the file, its weights and the wiring.
	Version string

	config   Config
	controls env.Actions
	runner   *Runner
	sources  []int
	input    []float64
	vector   []float64
}

// Wire feeds a network from the fields that a plant reports, and reads its output as one of the plant's controls.
func (c Config) Wire(network *Network, spec *env.Spec, controls env.Actions) (*Wired, error) {
	fields, inputs := env.FieldNames(slices.Concat(spec.Observation, spec.Measurements)), c.Inputs
	if len(inputs) == 0 {
		inputs = fields[:len(spec.Observation)]
	}
	if len(inputs) != network.Inputs {
		return nil, setting.Errorf("inputs", "the network takes %d numbers, not %d", network.Inputs, len(inputs))
	}
	w := &Wired{config: c, controls: controls, runner: network.NewRunner(), input: make([]float64, len(inputs)), vector: make([]float64, len(controls.Box))}
	positions := env.Positions(fields)
	for i, name := range inputs {
		source, known := positions[name]
		if !known {
			return nil, setting.Errorf(setting.Path("inputs", i), "the system reports no %q; %s", name, setting.Suggest(name, fields))
		}
		w.sources = append(w.sources, source)
	}
	digest := sha256.Sum256(fmt.Appendln(nil, network.Digest, c.Output, w.sources, c.Mean, c.Scale, c.Clip, c.Smallest, c.Squashed))
	w.Version = fmt.Sprintf("%x", digest[:6])
	return w, c.check(network, controls)
}

func (c Config) check(network *Network, controls env.Actions) error {
	names, finite := len(controls.Names), controls.Finite()
	scores := network.Outputs == names && (names > 1 || !network.Whole)
	unbounded := slices.ContainsFunc(controls.Box, func(f env.Field) bool { return math.IsInf(f.Max-f.Min, 0) })
	switch {
	case len(c.Mean) > 0 && len(c.Mean) != network.Inputs:
		return setting.Errorf("mean", "needs %d values, one for each input, not %d", network.Inputs, len(c.Mean))
	case len(c.Scale) > 0 && len(c.Scale) != network.Inputs:
		return setting.Errorf("scale", "needs %d values, one for each input, not %d", network.Inputs, len(c.Scale))
	case finite && !scores && (network.Outputs != 1 || !network.Whole):
		return setting.Errorf("output", "the network must give %d scores or one integer, but its output holds %d other numbers", names, network.Outputs)
	case !finite && network.Outputs != len(controls.Box):
		return setting.Errorf("output", "the system has %d controls, but the network gives %d numbers", len(controls.Box), network.Outputs)
	case c.Smallest && (!finite || !scores):
		return setting.Errorf("smallest", "applies only to scores for named controls")
	case c.Squashed && (finite || unbounded):
		return setting.Errorf("squashed", "applies only to a box of controls with bounds")
	}
	return nil
}

var errNotFinite = errors.New("its output is not finite")

// Decide takes the observation followed by the measurements. The next call overwrites its result.
func (w *Wired) Decide(seen []float64) (env.Action, error) {
	c := &w.config
	for i, source := range w.sources {
		x := seen[source]
		if len(c.Mean) > 0 {
			x -= c.Mean[i]
		}
		if len(c.Scale) > 0 {
			x /= c.Scale[i]
		}
		if c.Clip > 0 {
			x = min(max(x, -c.Clip), c.Clip)
		}
		w.input[i] = x
	}
	output := w.runner.Run(w.input)
	if w.controls.Finite() {
		return w.choose(output)
	}
	for i, field := range w.controls.Box {
		x := float64(output[i])
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return env.Action{}, errNotFinite
		}
		if c.Squashed {
			x = field.Min + float64((x+1)/2*(field.Max-field.Min))
		}
		w.vector[i] = min(max(x, field.Min), field.Max)
	}
	return env.Action{Vector: w.vector}, nil
}

func (w *Wired) choose(output []float32) (env.Action, error) {
	best := slices.Max(output)
	if w.config.Smallest {
		best = slices.Min(output)
	}
	switch names := len(w.controls.Names); {
	case math.IsNaN(float64(best)):
		return env.Action{}, errNotFinite
	case len(output) == names:
		return env.Action{Index: slices.Index(output, best)}, nil
	case best < 0 || best >= float32(names):
		return env.Action{}, fmt.Errorf("it chose control %v, and they go from 0 to %d", best, names-1)
	}
	return env.Action{Index: int(best)}, nil
}
