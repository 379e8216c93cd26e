package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

func scoreCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "score", Usage: "count the mutants that a suite kills", ArgsUsage: "SUITE|DIR|CASE",
		Flags: []cli.Flag{
			configFlag(),
			countFlag("order", 2, "switch on up to `N` mutants at once: 1 or 2"),
			&cli.StringFlag{Name: "against", Usage: "also give the share of what the suite `OTHER` kills"},
			&cli.StringFlag{Name: "matrix", Usage: "write the severity of each kill to a new `FILE`, .csv or .arrow"},
			&cli.StringFlag{Name: "kill-steps", Usage: "write the step of each kill to a new `FILE`, .csv or .arrow"},
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			result, err := suites.Score(ctx, source, suites.Scoring{
				Config: c.String("config"), Overrides: changes, Order: c.Int("order"),
				Against: c.String("against"), Matrix: c.String("matrix"), KillSteps: c.String("kill-steps"),
			})
			if err != nil {
				return err
			}
			return out.result(result, func(w io.Writer) { describeScore(w, result, c.String("against")) })
		},
	}
}

func describeScore(w io.Writer, s *mutation.Summary, against string) {
	const shown = 10
	fmt.Fprintf(w, "%s in %s killed %d of %s.\n", count(s.Cases, "case"), count(s.Steps, "step"), s.Killed, count(s.Mutants, "mutant"))
	if s.SecondOrder.Mutants > 0 {
		fmt.Fprintf(w, "  single mutants: %d of %d; pairs: %d of %d\n", s.FirstOrder.Killed, s.FirstOrder.Mutants, s.SecondOrder.Killed, s.SecondOrder.Mutants)
		fmt.Fprintf(w, "  masked: %s, %s; failed only together: %s, %s\n",
			count(s.MaskedPairs, "pair"), count(s.MaskedCases, "time"), count(s.JointPairs, "pair"), count(s.JointCases, "time"))
	}
	fmt.Fprintf(w, "  score: %d by each mutant's highest severity, %d by the sum of all kills\n", s.Max, s.Sum)
	if s.Against != nil {
		fmt.Fprintf(w, "That is %d of the %d that %s kills.\n", s.Against.Killed, s.Against.Killable, against)
	}
	var survivors []string
	for _, fate := range s.Singles {
		if fate.Cases == 0 {
			survivors = append(survivors, fate.Name)
		}
	}
	if len(survivors) > shown {
		survivors = append(survivors[:shown], fmt.Sprint("and ", len(survivors)-shown, " more"))
	}
	if len(survivors) > 0 {
		fmt.Fprintf(w, "Survived alone: %s.\n", strings.Join(survivors, ", "))
	}
}
