package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

func walksCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "walks", Usage: "record random walks of a system, with each step's labels", ArgsUsage: "CONFIG",
		Flags: []cli.Flag{
			suiteOutFlag(true),
			countFlag("size", 500, "record `N` walks", "count"),
			countFlag("length", mutation.WalkLength, "take at most `N` steps in each"),
			seedFlag(),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			name, changes, err := argument(c)
			if err != nil {
				return err
			}
			r, err := suites.Walks(ctx, name, suites.Walking{Overrides: changes, Count: c.Int("size"), Length: c.Int("length"), Out: c.String("out")})
			if err != nil {
				return err
			}
			return out.result(r, func(w io.Writer) {
				fmt.Fprintf(w, "Recorded %s of %s in all to %s.\n", count(r.Cases, "walk"), count(r.Steps, "step"), c.String("out"))
				if r.Labels > 0 {
					fmt.Fprintf(w, "They cover %d of %s.\n", len(r.Covered), count(r.Labels, "label"))
				}
				if r.Failed > 0 {
					fmt.Fprintf(w, "The system failed in %d of them.\n", r.Failed)
				}
			})
		},
	}
}
