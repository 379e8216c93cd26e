package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/compare"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func checkCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "validate a config, and test that its system repeats itself", ArgsUsage: "CONFIG",
		Flags: []cli.Flag{countFlag("steps", 400, "record `N` random steps, and repeat them twice"), backendFlag(), deviceFlag(), setFlag()},
		Action: func(ctx context.Context, c *cli.Command) error {
			if setup.IsSite(c.Args().First()) {
				return checkSite(ctx, c, out)
			}
			job, err := job(c)
			if err != nil {
				return err
			}
			if err := compare.Check(ctx, job); err != nil {
				return err
			}
			checked, err := run.Check(ctx, job, c.Int("steps"))
			if err != nil {
				return err
			}
			if err := out.result(checked, func(w io.Writer) { describeCheck(w, checked) }); err != nil || checked.OK {
				return err
			}
			return input.Errorf("%s", checked.Problems[0])
		},
	}
}

func describeCheck(w io.Writer, c *run.Checked) {
	fmt.Fprintf(w, "Played %s of %q at random (%s, %s); %.0f%% of episodes went the same way again.\n",
		count(c.Steps, "step"), c.System, count(c.Episodes, "episode"), count(c.Failures, "failure"), 100*c.ReproductionRate)
	for _, warning := range c.Warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
	if c.OK {
		fmt.Fprintln(w, "The config is valid, and the system keeps the contract.")
	}
}
