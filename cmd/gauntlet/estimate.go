package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/estimate"
	"github.com/gauntlet/gauntlet/internal/report"
)

func estimateCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "estimate", Usage: "estimate how likely a failure is, with no adversary", ArgsUsage: "CONFIG|DIR",
		Description: "The system or the config's estimate section must state the disturbances. Given a run, its policy helps to find the failures, and its report gains the result.",
		Flags: []cli.Flag{
			sectionKeyFlag("estimate", "episodes", "rest the estimate on `N` episodes (default: 10000)"),
			sectionKeyFlag("estimate", "method", "draw episodes by `NAME`: importance or monte-carlo (default: importance)"),
			keySwitch{&cli.BoolFlag{Name: "uniform", Usage: "state that the actions which the config does not name are uniform"}, "estimate.uniform"},
			&cli.StringFlag{Name: "config", Usage: "take the system and its disturbances from `CONFIG`, in place of the run's"},
			&cli.BoolFlag{Name: "no-policy", Usage: "do without the run's policy"},
			&cli.StringFlag{Name: "out", Usage: "keep the result and a report in a new `DIR`"},
			seedFlag(), setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}

			result, kept, err := run.Estimate(ctx, source, run.Estimation{
				Overrides: changes, Config: c.String("config"), NoPolicy: c.Bool("no-policy"), Out: c.String("out"),
				Progress: func(steps int64, done float64) {
					out.progress.show(fmt.Sprintf("%3.0f%%  %s", 100*done, count(steps, "step")), done)
				},
			}, out.progress)
			if result == nil {
				return err
			}
			// A result that could not be kept is still shown.
			if err != nil {
				kept = ""
			}
			return cmp.Or(out.result(result, func(w io.Writer) { describeEstimate(w, result, kept) }), err)
		},
	}
}

func describeEstimate(w io.Writer, r *estimate.Result, kept string) {
	fmt.Fprintf(w, "The probability that an episode of %s fails, with no adversary, given %s:\n\n  any failure: %s\n", r.System, r.Nominal, r.Any.Words())
	for _, kind := range r.Kinds {
		if len(r.Kinds) > 1 {
			fmt.Fprintf(w, "  %s: %s\n", kind.Failure, kind.Words())
		}
	}
	fmt.Fprintln(w)
	for _, line := range r.Explain() {
		fmt.Fprintln(w, line)
	}
	if r.Any.Value == nil {
		fmt.Fprintln(w, "More --episodes would say more, and so may the policy of a run that found failures.")
	}
	if kept != "" {
		fmt.Fprintln(w, "Report:", filepath.Join(kept, report.File))
	}
}
