package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/run"
)

func evalCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "eval", Usage: "play a run's frozen policy on fresh episodes", ArgsUsage: "DIR",
		Flags: []cli.Flag{
			countFlag("episodes", 100, "play `N` episodes"),
			&cli.StringFlag{Name: "config", Usage: "take the system, the seed and any goal from `CONFIG`, in place of the run's"},
			&cli.StringFlag{Name: "out", Usage: "keep the cases and datasets in a new `DIR`"},
			seedFlag(),
			backendFlag(), deviceFlag(),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			dir, changes, err := argument(c)
			if err != nil {
				return err
			}
			evaluation := run.Evaluation{Episodes: int64(c.Int("episodes")), Config: c.String("config"), Overrides: changes, Out: c.String("out")}
			summary, err := run.Evaluate(ctx, dir, evaluation, out.progress)
			return out.summary(summary, err, describeEvaluation)
		},
	}
}

func describeEvaluation(w io.Writer, s *run.Summary) {
	if s.MeanReward == nil || s.Failures > 0 {
		fmt.Fprintf(w, "%.1f%% of episodes failed (95%% interval %.1f%% to %.1f%%): a rate under this policy, not in the field.\n",
			100*s.FailureRate, 100*s.FailureRateInterval[0], 100*s.FailureRateInterval[1])
	}
	if s.Failures > 0 && s.Out == "" {
		fmt.Fprintln(w, "--out DIR keeps their cases.")
	}
	suggestViews(w, s)
}
