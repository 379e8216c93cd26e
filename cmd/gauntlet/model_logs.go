package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/influence"
	"github.com/gauntlet/gauntlet/internal/input"
)

func plantLogsCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "plant-logs", Usage: "simulate power plants, and write logs for influence",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "the new `FILE`, ending in .csv or .arrow"},
			countFlag("plants", 8, "simulate `N` plants"), countFlag("steps", 10_000, "for `N` steps each"), ownSeedFlag(),
		},
		Action: func(_ context.Context, c *cli.Command) error {
			const mostRows = 5_000_000
			path, plants, steps := c.String("out"), c.Int("plants"), c.Int("steps")
			format := strings.ToLower(filepath.Ext(path))
			if c.NArg() > 0 || format != ".csv" && format != ".arrow" {
				return input.Errorf("%s takes no argument, and needs --out FILE.csv or --out FILE.arrow", c.Name)
			}
			if steps > mostRows/plants {
				return input.Errorf("--plants times --steps must be at most %d", mostRows)
			}
			logs := influence.Simulate(plants, steps, int64(c.Int("seed")))
			write := logs.WriteCSV
			if format == ".arrow" {
				write = func(w io.Writer) error { return dataset.WriteSheet(w, logs, influence.TextColumns) }
			}
			if err := folder.RefuseExisting(path); err != nil {
				return err
			}
			if err := folder.WriteFile(path, write); err != nil {
				return err
			}
			return out.result(map[string]any{"path": path, "rows": plants * steps}, func(w io.Writer) {
				fmt.Fprintf(w, "Wrote %s to %s.\n", count(plants*steps, "row"), path)
			})
		},
	}
}
