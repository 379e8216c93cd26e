package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite/transfer"
)

func transferCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "transfer", Usage: "carry cases into a lab, and pick the most diverse and risky", ArgsUsage: "DIR|SUITE|CASE",
		Flags: slices.Concat(
			flagGroup("The lab",
				&cli.StringFlag{Name: "lab", Usage: "take the lab's fixed start fields, and its system settings that differ, from `FILE`"},
				&cli.StringSliceFlag{Name: "fix", Usage: "fix a start field of the lab, as `NAME=VALUE`; may be repeated"},
				&cli.StringSliceFlag{Name: "set", Usage: "change the lab's system: `KEY=VALUE`; may be repeated"},
				configFlag(),
				&cli.BoolFlag{Name: "no-check", Usage: "do not play the chosen tests in the lab's simulation"},
			),
			flagGroup("What to keep",
				suiteOutFlag(true),
				countFlag("size", 0, "keep `N` tests (default: all that differ)"),
				&cli.StringFlag{Name: "method", Usage: "choose by `NAME`: exact, learned, or the baselines euclidean and copy (default: exact, or learned with --distance)"},
				&cli.StringFlag{Name: "distance", Usage: "use the learned distance in `FILE`, and choose without simulating the lab"},
				countFlag("candidates", 0, "weigh at most `N` pairs of a state and an action (default: 200000, or 4000 for your own system)"),
				ownSeedFlag(),
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			for _, assignment := range c.StringSlice("fix") {
				name, value, ok := strings.Cut(assignment, "=")
				if !ok {
					return input.Errorf("--fix %q: write it as NAME=VALUE", assignment)
				}
				changes = append(changes, setup.Override{Flag: "--fix", Key: "fixed." + strings.TrimSpace(name), Value: value})
			}
			result, err := suites.Transfer(ctx, source, suites.Transferring{
				Config: c.String("config"), Lab: c.String("lab"), Overrides: changes, Method: c.String("method"), Distance: c.String("distance"),
				Size: c.Int("size"), Candidates: c.Int("candidates"), Seed: int64(c.Int("seed")), NoCheck: c.Bool("no-check"), Out: c.String("out"),
			})
			if err != nil {
				return err
			}
			for i := range result.Tests {
				result.Tests[i].HeatMaps = nil
			}
			return out.result(result, func(w io.Writer) { describeTransfer(w, result, c.String("out")) })
		},
	}
}

func describeTransfer(w io.Writer, r *transfer.Result, dir string) {
	const shown = 10
	fmt.Fprintf(w, "Carried %s into the lab by the %s method, and picked %s.\n", count(r.Cases, "case"), r.Method, count(len(r.Tests), "test"))
	for _, test := range r.Tests[:min(shown, len(r.Tests))] {
		fmt.Fprintf(w, "  %s: %s, %s\n", test.File, strings.TrimPrefix(test.Start+", "+test.Action, ", "), count(test.Steps, "step"))
	}
	if len(r.Tests) > shown {
		fmt.Fprintf(w, "  and %d more\n", len(r.Tests)-shown)
	}
	if len(r.Stale) > 0 {
		fmt.Fprintf(w, "Left out %s that did not fail again on the original system, such as %s.\n", count(len(r.Stale), "case"), r.Stale[0])
	}
	if r.Reproduced != nil {
		fmt.Fprintf(w, "In the lab's simulation, %d of %s kept the failure.\n", *r.Reproduced, count(r.Cases, "case"))
	}
	describeSuite(w, dir)
}
