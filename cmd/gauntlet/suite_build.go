package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

func buildCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "build", Usage: "make one shrunk case for each distinct failure", ArgsUsage: "DIR|SUITE|CASE...",
		Flags: slices.Concat(
			flagGroup("What to keep",
				suiteOutFlag(true),
				countFlag("size", 0, "keep the `N` riskiest cases (default: all)"),
				countFlag("steps", 0, "keep the riskiest cases that fit into `N` steps (default: all)"),
			),
			flagGroup("Shrinking",
				configFlag(),
				setFlag(),
				countFlag("effort", 0, "spend at most `N` system steps on each failure (default: no limit)"),
				countFlag("runs", 0, "have `N` runs bear out a shrunk case (default: 20 for your own system, else 1)"),
				countFlag("jobs", 0, "shrink `N` cases at once (default: one for each core, but for your own system at most its lanes)"),
				&cli.BoolFlag{Name: "keep-start", Usage: "leave the start values as they are"},
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.NArg() == 0 {
				return input.Errorf("build takes a run, a comparison, a suite or a case; see '%s --help'", c.FullName())
			}
			changes, err := overrides(c)
			if err != nil {
				return err
			}
			result, err := suites.Build(ctx, c.Args().Slice(), suites.Building{
				Config: c.String("config"), Overrides: changes, Size: c.Int("size"), Steps: c.Int("steps"), Effort: int64(c.Int("effort")),
				Runs: c.Int("runs"), Jobs: c.Int("jobs"), KeepStart: c.Bool("keep-start"), Out: c.String("out"),
				Progress: func(done, of int, steps int64) {
					out.progress.show(fmt.Sprintf("%d of %s shrunk in %s", done, count(of, "failure"), count(steps, "step")), float64(done)/float64(of))
				},
			})
			if result == nil {
				return err
			}
			return cmp.Or(out.result(result, func(w io.Writer) { describeBuild(w, result, c.String("out")) }), err)
		},
	}
}

func describeBuild(w io.Writer, r *shrink.Result, dir string) {
	const shown = 10
	fmt.Fprintf(w, "Kept %s of %s, and shrank %s to %d. That took %s.\n",
		count(len(r.Cases), "case"), count(r.Distinct, "distinct failure"), count(r.StepsBefore, "step"), r.Steps, count(r.SystemSteps, "system step"))
	for _, row := range r.Cases[:min(shown, len(r.Cases))] {
		fmt.Fprintf(w, "  %s: risk %g, %s from %d", row.File, row.Risk, count(row.Steps, "step"), row.StepsBefore)
		if row.Reproduced < row.Runs {
			fmt.Fprintf(w, ", failed in %d of %s", row.Reproduced, count(row.Runs, "run"))
		}
		fmt.Fprintln(w)
	}
	if len(r.Cases) > shown {
		fmt.Fprintf(w, "  and %d more\n", len(r.Cases)-shown)
	}
	for _, remark := range r.Remarks() {
		fmt.Fprintln(w, remark)
	}
	describeSuite(w, dir)
}
