package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/suite/reduce"
)

func reduceCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "reduce", Usage: "keep the few cases that kill as many mutants, or cover as much", ArgsUsage: "SUITE|DIR|MATRIX",
		Flags: slices.Concat(
			flagGroup("What to keep",
				suiteOutFlag(true),
				countFlag("size", 0, "keep at most `N` cases"),
				countFlag("steps", 0, "keep at most `N` steps in all (default: as many as it takes to lose nothing)"),
				&cli.StringFlag{Name: "method", Usage: "choose by `NAME`: kills, pairs, labels, ds3, affinity or uniform (default: kills, or pairs without a kill matrix)"},
				&cli.BoolFlag{Name: "compare", Usage: "also show what the other methods achieve"},
				ownSeedFlag(),
				&cli.FloatFlag{Name: "preference", Usage: "add `X` to affinity's preference, which is the median similarity; more keeps more", HideDefault: true},
				&cli.FloatFlag{Name: "regularisation", Usage: "give ds3's norm the weight `X`; more keeps fewer", Value: reduce.DefaultRegularisation},
			),
			flagGroup("The mutants",
				configFlag(),
				setFlag(),
				countFlag("order", 0, "switch on up to `N` mutants at once: 1 or 2 (default: 2)"),
				&cli.BoolFlag{Name: "no-mutants", Usage: "build no kill matrix, and go by labels alone"},
				&cli.StringFlag{Name: "matrix", Usage: "read the suite's kill matrix from `FILE`, in CSV or Arrow"},
				&cli.BoolFlag{Name: "kill-steps", Usage: "the matrix's numbers are the steps of the kills, so tails can be cut"},
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			options := reduce.Options{
				Method: reduce.Method(c.String("method")), Budget: reduce.Budget{Size: c.Int("size"), Steps: c.Int("steps")},
				Seed: int64(c.Int("seed")), Preference: c.Float("preference"),
			}
			if c.IsSet("regularisation") {
				if options.Regularisation = c.Float("regularisation"); options.Regularisation == 0 {
					return input.Errorf("--regularisation must be above 0")
				}
			}
			result, err := suites.Reduce(ctx, source, suites.Reducing{
				Options: options, Config: c.String("config"), Overrides: changes, Order: c.Int("order"), NoMutants: c.Bool("no-mutants"),
				Matrix: c.String("matrix"), ByStep: c.Bool("kill-steps"), Compare: c.Bool("compare"), Out: c.String("out"),
			})
			if err != nil {
				return err
			}
			if result.Machine != nil {
				result.Machine.Busiest, result.Machine.Between = nil, nil
			}
			return out.result(result, func(w io.Writer) { describeReduction(w, result, c.String("out")) })
		},
	}
}

func describeReduction(w io.Writer, r *reduce.Result, dir string) {
	fmt.Fprintf(w, "Kept %d of %s and %d of %s, by the method %s, which saw %s.\n",
		r.Cases.Kept, count(r.Cases.Of, "case"), r.Steps.Kept, count(r.Steps.Of, "step"), r.Method, r.Saw)
	if m := r.Mutants; m != nil {
		fmt.Fprintf(w, "  mutants killed: %s that all cases kill\n", m.Killed)
		if m.SecondOrder.Of > 0 {
			fmt.Fprintf(w, "  single mutants: %s; pairs: %s\n", m.FirstOrder, m.SecondOrder)
			fmt.Fprintf(w, "  masked: %s, of %d in all cases; failed only together: %s, of %d\n",
				count(m.Interactions.MaskedPairs, "pair"), m.InPool.MaskedPairs, count(m.Interactions.JointPairs, "pair"), m.InPool.JointPairs)
		}
	}
	if r.Labels != nil {
		fmt.Fprintf(w, "  labels: %s; label vectors: %s\n", r.Labels, r.Vectors)
	}
	if r.Failures.Of > 0 {
		fmt.Fprintf(w, "  distinct failures: %s\n", r.Failures)
	}
	if c := r.Clustering; c != nil {
		fmt.Fprintf(w, "  it found %s, and %s %s\n", count(c.Count, "representative"),
			map[bool]string{true: "settled after", false: "had not settled after"}[c.Converged], count(c.Rounds, "round"))
	}
	if len(r.Others) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "\nmethod\tsaw\tcases\tsteps\tmutants killed\tlabels")
		for _, o := range r.All() {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\t%s\n", o.Method, o.Saw, o.Cases.Kept, o.Steps.Kept, o.KilledText(), o.LabelsText())
		}
		fmt.Fprintln(table)
		_ = table.Flush()
	}
	if r.Machine == nil {
		fmt.Fprintf(w, "Their names are in %s, and the report is in %s.\n", filepath.Join(dir, suites.KeptFile), filepath.Join(dir, report.File))
		return
	}
	fmt.Fprintf(w, "The suite is in %s, with %s and the recorded state machine, %s.\n", dir, report.File, suites.MachineFile)
}
