package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/model/covering"
)

func coveringCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "covering", Usage: "cover every pair or triple of parameter values in few rows", ArgsUsage: "FILE",
		Description: "FILE is YAML with parameters, as in {os: [linux, mac], cores: [1, 8]}, and optionally a list of constraints, " +
			"as in [\"os != 'mac' or cores > 1\"]. The rows are printed as CSV.",
		Flags: []cli.Flag{
			countFlag("strength", 2, "cover the combinations of any `T` parameters"),
			&cli.StringFlag{Name: "out", Usage: "write the rows to a new `FILE`, ending in .csv or .json"},
			countFlag("candidates", 0, "make each row the best of `N` (default: 50, or fewer for large models)"),
			ownSeedFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			path, _, err := argument(c)
			if err != nil {
				return err
			}
			options := covering.Options{Strength: c.Int("strength"), Candidates: c.Int("candidates"), Seed: uint64(c.Int("seed"))}
			array, err := models.Covering(ctx, path, options, c.String("out"))
			if err != nil {
				return err
			}
			return out.result(array, func(w io.Writer) {
				if c.String("out") == "" {
					// The buffer behind w keeps any error.
					_ = array.WriteCSV(w)
					w = plain{out.stderr}
				}
				fmt.Fprintf(w, "At strength %d: %s for %s; the constraints exclude %d.\n", array.Strength, count(array.Count, "row"), count(array.Tuples, "valid tuple"), array.Excluded)
				for _, note := range array.Notes {
					fmt.Fprintln(w, note)
				}
			})
		},
	}
}
