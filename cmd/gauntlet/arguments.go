package main

import (
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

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
		if key, ok := flag.(interface{ override() setup.Override }); ok && flag.IsSet() {
			all = append(all, key.override())
		}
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

// outDir is --out, or else a free folder named after the config.
func outDir(c *cli.Command, suffix string) (dir string, release func(), err error) {
	if dir = c.String("out"); dir != "" {
		return dir, func() {}, nil
	}
	name := filepath.Base(c.Args().First())
	return folder.Reserve(strings.TrimSuffix(name, filepath.Ext(name)) + suffix)
}
