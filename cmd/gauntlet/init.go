package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/shell"
)

func initCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a commented config to edit", ArgsUsage: "PRESET",
		Description: "PRESET is a preset's or a component model's name, or 'process' to start on your own system.",
		Flags:       []cli.Flag{&cli.StringFlag{Name: "out", Usage: "write to a new `FILE` (default: standard output)"}, setFlag()},
		Action: func(_ context.Context, c *cli.Command) error {
			name, changes, err := argument(c)
			if err != nil {
				return err
			}
			text, err := setup.Template(name, changes...)
			if err != nil {
				return err
			}
			path, message := c.String("out"), string(text)
			if path != "" {
				if err := folder.WriteNew(path, text); err != nil {
					return err
				}
				message = "Edit the config, then: gauntlet check " + shell.Quote(path) + "\n"
				if slices.ContainsFunc(configs.ComponentModels(), func(model configs.Preset) bool { return model.Name == name }) {
					message = "Edit the model, then: gauntlet model configurations " + shell.Quote(path) + "\n"
				}
			}
			return out.result(map[string]string{"preset": name, "path": path, "config": string(text)}, func(w io.Writer) { fmt.Fprint(w, message) })
		},
	}
}
