package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func setFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "set", Usage: "change one setting of the config, as `key.path=value`; may be repeated"}
}

func warmStartFlag() cli.Flag {
	return &cli.StringFlag{Name: "warm-start", Usage: "start from the weights of the run or the policy file at `PATH`"}
}

// keyFlag stands for the config key of the same name, with underscores for dashes.
// Its value is read as the config's would be.
type keyFlag struct{ *cli.StringFlag }

func newKeyFlag(name, usage string) cli.Flag {
	return keyFlag{&cli.StringFlag{Name: name, Usage: usage}}
}

func backendFlag() cli.Flag {
	return newKeyFlag("backend", "compute networks with `NAME`: cpu or libtorch")
}

func deviceFlag() cli.Flag {
	return newKeyFlag("device", "libtorch's `DEVICE`: cpu, cuda or cuda:N")
}

// computing reads the back end's flags, for a command whose only keys they are.
func computing(c *cli.Command) (setup.Computing, error) {
	changes, err := overrides(c)
	if err != nil {
		return setup.Computing{}, err
	}
	return setup.LoadComputing(changes)
}

// overrides collects what the flags change in the config. Named flags win over --set.
func overrides(c *cli.Command) ([]setup.Override, error) {
	var all []setup.Override
	for _, assignment := range c.StringSlice("set") {
		key, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return nil, input.Errorf("--set %q: write it as key.path=value", assignment)
		}
		all = append(all, setup.Override{Flag: "--set", Key: strings.TrimSpace(key), Value: value})
	}
	for _, flag := range c.Flags {
		if key, ok := flag.(keyFlag); ok && key.IsSet() {
			all = append(all, setup.Override{Flag: "--" + key.Name, Key: strings.ReplaceAll(key.Name, "-", "_"), Value: c.String(key.Name)})
		}
	}
	if c.IsSet("warm-start") {
		all = append(all, setup.Override{Flag: "--warm-start", Key: "warm_start", Value: strconv.Quote(c.String("warm-start"))})
	}
	if c.IsSet("stop-at-failure") {
		all = append(all, setup.Override{Flag: "--stop-at-failure", Key: "stop_at_failure", Value: strconv.FormatBool(c.Bool("stop-at-failure"))})
	}
	return all, nil
}

// argument returns a command's one argument and its overrides.
func argument(c *cli.Command) (string, []setup.Override, error) {
	if c.NArg() != 1 {
		return "", nil, input.Errorf("%s takes one %s, and was given %d; see '%s --help'", c.Name, c.ArgsUsage, c.NArg(), c.FullName())
	}
	changes, err := overrides(c)
	return c.Args().First(), changes, err
}

// job loads the config that is a command's argument.
func job(c *cli.Command) (*setup.Job, error) {
	name, changes, err := argument(c)
	if err != nil {
		return nil, err
	}
	return setup.Load(name, changes...)
}

// countFlag takes a whole number from 1, written as in a config.
func countFlag(name string, value int, usage string) cli.Flag {
	return &cli.FlagBase[int, cli.NoConfig, countValue]{Name: name, Value: value, Usage: usage, HideDefault: value == 0}
}

// countValue is both the [cli.Value] of a count and its [cli.ValueCreator].
type countValue struct{ number *int }

func (countValue) Create(value int, number *int, _ cli.NoConfig) cli.Value {
	*number = value
	return countValue{number}
}

func (countValue) ToString(value int) string { return strconv.Itoa(value) }
func (v countValue) String() string          { return v.ToString(*v.number) }
func (v countValue) Get() any                { return *v.number }

func (v countValue) Set(text string) error {
	number, ok := config.Whole(text)
	if !ok || number < 1 {
		return errors.New("it needs a whole number from 1")
	}
	*v.number = number
	return nil
}

// usageError words a mistake in a command's flags, with the nearest one for a misspelling.
func usageError(_ context.Context, c *cli.Command, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return input.Errorf("%w; see '%s --help'", err, c.FullName())
	}
	var known []string
	for _, flag := range slices.Concat(c.VisibleFlags(), c.VisiblePersistentFlags()) {
		known = append(known, "--"+flag.Names()[0])
	}
	return input.Errorf("%s has no flag --%s; %s", c.Name, name, setting.Suggest("--"+name, known))
}
