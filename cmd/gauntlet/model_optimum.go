package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
)

func optimumCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "optimum", Usage: "compute the most that any tester could find on the vacuum", ArgsUsage: "CONFIG",
		Flags: []cli.Flag{newKeyFlag("steps", "the budget, `N` system steps"), seedFlag(), setFlag()},
		Action: func(ctx context.Context, c *cli.Command) error {
			job, err := job(c)
			if err != nil {
				return err
			}
			optimum, err := models.Solve(ctx, job)
			if err != nil {
				return err
			}
			return out.result(optimum, func(w io.Writer) {
				fmt.Fprintf(w, "At best, %s in %s.\nA failure can be forced from %.1f%% of starts. Left alone, the robot reaches %.1f%% of marks.\n",
					count(optimum.DistinctFailures, "distinct failure"), count(job.Steps, "step"), 100*optimum.BreakableStarts, 100*optimum.MarksReached)
			})
		},
	}
}
