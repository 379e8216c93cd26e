package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// The flags that mean the same in every command that has them.

func setFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "set", Usage: "change a setting: `KEY=VALUE`; may be repeated"}
}

func configFlag() cli.Flag {
	return &cli.StringFlag{Name: "config", Usage: "take the system from `CONFIG`; needed for your own"}
}

func suiteOutFlag(required bool) cli.Flag {
	return &cli.StringFlag{Name: "out", Required: required, Usage: "write the cases to a new `SUITE`"}
}

func learnedFlag() cli.Flag {
	return &cli.StringFlag{Name: "learned", Usage: "give the system a `FILE` from a run's learned/, or none"}
}

func toleranceFlag() cli.Flag {
	return newKeyFlag("tolerance", "numbers within `X` of the recording count as equal")
}

func timeLimitFlag() cli.Flag {
	return newKeyFlag("time-limit", "stop after `TIME`, such as 90s or 2h")
}

func backendFlag() cli.Flag {
	return newKeyFlag("backend", "compute networks with `NAME`: cpu or libtorch")
}

func deviceFlag() cli.Flag { return newKeyFlag("device", "libtorch's `DEVICE`: cpu, cuda or cuda:N") }

func warmStartFlag() cli.Flag {
	return textKeyFlag("warm-start", "warm_start", "start from the weights of the run or policy at `PATH`")
}

const seedUsage = "the seed `N` of all chance"

// seedFlag changes the config's seed, and ownSeedFlag is for commands that read none.
func seedFlag() cli.Flag { return newKeyFlag("seed", seedUsage) }

func ownSeedFlag() cli.Flag { return &wholeFlag{Name: "seed", Value: 1, Usage: seedUsage} }

// keyFlag stands for a key of the config. Its value is read as YAML, unless it is text.
type keyFlag struct {
	*cli.StringFlag
	key  string
	text bool
}

// newKeyFlag is for the key of the same name, with underscores for dashes.
func newKeyFlag(name, usage string) cli.Flag {
	return keyFlag{&cli.StringFlag{Name: name, Usage: usage}, strings.ReplaceAll(name, "-", "_"), false}
}

// sectionKeyFlag is for the key of the same name in a section.
func sectionKeyFlag(section, name, usage string) cli.Flag {
	return keyFlag{&cli.StringFlag{Name: name, Usage: usage}, section + "." + name, false}
}

func textKeyFlag(name, key, usage string) cli.Flag {
	return keyFlag{&cli.StringFlag{Name: name, Usage: usage}, key, true}
}

func (f keyFlag) override() setup.Override {
	value := fmt.Sprint(f.Get())
	if f.text {
		value = strconv.Quote(value)
	}
	return setup.Override{Flag: "--" + f.Name, Key: f.key, Value: value}
}

// keySwitch is a [keyFlag] that needs no value.
type keySwitch struct {
	*cli.BoolFlag
	key string
}

func (f keySwitch) override() setup.Override {
	return setup.Override{Flag: "--" + f.Name, Key: f.key, Value: fmt.Sprint(f.Get())}
}

// wholeFlag takes a whole number, written as in a config. Its Config is the least.
type wholeFlag = cli.FlagBase[int, int, wholeValue]

// countFlag takes a whole number from 1.
func countFlag(name string, value int, usage string, aliases ...string) cli.Flag {
	return &wholeFlag{Name: name, Aliases: aliases, Value: value, Config: 1, Usage: usage}
}

// wholeValue is both the [cli.Value] of a [wholeFlag] and its [cli.ValueCreator].
type wholeValue struct {
	number *int
	least  int
}

func (wholeValue) Create(value int, number *int, least int) cli.Value {
	*number = value
	return wholeValue{number, least}
}

func (wholeValue) ToString(value int) string { return strconv.Itoa(value) }
func (v wholeValue) String() string          { return v.ToString(*v.number) }
func (v wholeValue) Get() any                { return *v.number }

func (v wholeValue) Set(text string) error {
	number, ok := config.Whole(text)
	if !ok || number < v.least {
		return fmt.Errorf("it needs a whole number from %d", v.least)
	}
	*v.number = number
	return nil
}
