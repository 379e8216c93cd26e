package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/shell"
)

func fineTuneCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "fine-tune", Usage: "update a run's tester from recorded steps, without a system", ArgsUsage: "DIR",
		Description: "DIR is a run of the tester auto, dfp, dqn or qtable.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "from", Required: true, Usage: "learn from the steps of the real or simulated run in `DIR`; may be repeated"},
			&cli.StringFlag{Name: "out", Usage: "a new or empty `DIR` (default: under runs/)"},
			countFlag("updates", 0, "make `N` updates (default: about ten passes over the steps)"),
			seedFlag(),
			backendFlag(), deviceFlag(),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			dir, changes, err := argument(c)
			if err != nil {
				return err
			}
			tuned, release, err := outDir(c, "-tuned")
			if err != nil {
				return err
			}
			defer release()
			summary, err := run.FineTune(ctx, dir, run.FineTuning{From: c.StringSlice("from"), Updates: c.Int("updates"), Overrides: changes, Out: tuned}, out.progress)
			if err != nil {
				return err
			}
			return out.result(summary, func(w io.Writer) { describeFineTuning(w, summary) })
		},
	}
}

func describeFineTuning(w io.Writer, s *run.Summary) {
	t := s.FineTuned
	fmt.Fprintf(w, "Learned from %d of %s, with %s, in %s (%.1f s).\n",
		t.Used, count(t.Steps, "recorded step"), count(t.Failures, "failure"), count(s.Updates, "update"), s.Seconds)
	fmt.Fprintf(w, "The policy is in %s. Next:\n  gauntlet eval %s\n", s.Out, shell.Quote(s.Out))
}
