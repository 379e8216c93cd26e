package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// usageError words a mistake in a command's flags, with the nearest one for a misspelling.
func usageError(_ context.Context, c *cli.Command, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if len(c.VisibleCommands()) > 0 && c.Args().Present() {
		// The flag may be right for the command that was meant.
		return unknownCommand(c)
	}
	if strings.HasPrefix(err.Error(), "Required flag") {
		return input.Errorf("%s needs %s; see '%s --help'", c.Name, strings.Join(missingFlags(c), " and "), c.FullName())
	}
	if !unknown {
		return input.Errorf("%w; see '%s --help'", err, c.FullName())
	}
	if name == "tester" && c.Name == "train" {
		return input.Errorf("train has no flag --tester; write --set tester=KIND")
	}
	var known []string
	for _, flag := range slices.Concat(c.VisibleFlags(), c.VisiblePersistentFlags()) {
		known = append(known, "--"+flag.Names()[0])
	}
	return input.Errorf("%s has no flag --%s; %s", c.Name, name, setting.Suggest("--"+name, known))
}

func missingFlags(c *cli.Command) []string {
	var missing []string
	for _, flag := range c.Flags {
		if f, ok := flag.(cli.RequiredFlag); ok && f.IsRequired() && !flag.IsSet() {
			missing = append(missing, "--"+flag.Names()[0])
		}
	}
	return missing
}

// unknownCommand names the nearest command, or the place of one that is in another group.
func unknownCommand(c *cli.Command) error {
	typed := c.Args().First()
	var names []string
	for _, sub := range c.VisibleCommands() {
		names = append(names, sub.Name)
	}
	if typed == "" {
		return input.Errorf("name a command; %s", setting.Suggest("", names))
	}
	var elsewhere []string
	_ = c.Root().Walk(func(other *cli.Command) error {
		if other.Name == typed && !other.Hidden {
			elsewhere = append(elsewhere, strconv.Quote(other.FullName()))
		}
		return nil
	})
	if len(elsewhere) > 0 {
		return input.Errorf("there is no command %q here; did you mean %s?", typed, strings.Join(elsewhere, " or "))
	}
	if typed == "version" {
		names = []string{"--version"}
	}
	return input.Errorf("there is no command %q; %s", typed, setting.Suggest(typed, names))
}
