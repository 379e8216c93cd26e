package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
)

func criticalSetsCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "critical-sets", Usage: "list the smallest sets of faults that nobody could repair", ArgsUsage: "CONFIG",
		Flags: []cli.Flag{
			countFlag("max-size", 0, "seek only sets of up to `N` faults"),
			countFlag("max-steps", 10_000_000, "give up after `N` system steps"),
			seedFlag(), setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			job, err := job(c)
			if err != nil {
				return err
			}
			found, err := models.FindCriticalSets(ctx, job, c.Int("max-size"), int64(c.Int("max-steps")), out.progress)
			if err != nil {
				return err
			}
			return out.result(found, func(w io.Writer) { describeCriticalSets(w, found) })
		},
	}
}

func describeCriticalSets(w io.Writer, c *models.CriticalSets) {
	bound := ""
	if c.MaxSize < c.Faults {
		bound = " of up to " + count(c.MaxSize, "fault")
	}
	fmt.Fprintf(w, "Among %s, found %s%s in %s.\n", count(c.Faults, "fault"), count(c.Count, "minimal critical set"), bound, count(c.Steps, "step"))
	for i, set := range c.Sets {
		if i == 0 || len(set) > len(c.Sets[i-1]) {
			fmt.Fprintf(w, "\n%s of %s:\n", count(c.BySize[len(set)-1], "set"), count(len(set), "fault"))
		}
		fmt.Fprintln(w, " ", strings.Join(set, ", "))
	}
	if c.Doubtful > 0 {
		fmt.Fprintf(w, "\nIn %s, one fault subsumes another. Something else decides too, such as stock that runs out with time; --max-size keeps the tests short.\n", count(c.Doubtful, "set"))
	}
	if c.Search.DeadEnds+c.Search.Waits > 0 {
		fmt.Fprintf(w, "\nThe list may be incomplete, or differ by seed: a failure, a guard or the horizon stopped %s, and waiting for guards took %s.\n",
			count(c.Search.DeadEnds, "test"), count(c.Search.Waits, "step"))
	}
}
