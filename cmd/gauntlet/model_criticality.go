package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/suite/criticality"
)

func criticalityCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "criticality", Usage: "rate the harm that each fault can do, and derive tests", ArgsUsage: "CONFIG",
		Description: "CONFIG is a file of communicating automata ('gauntlet init crossing' shows one), or a system with mutants, such as the cell.",
		Flags: []cli.Flag{
			suiteOutFlag(false),
			countFlag("size", 0, "derive at most `N` tests"),
			countFlag("steps", 0, "derive tests of at most `N` steps in all (default: 100, unless --size is given)"),
			&cli.StringFlag{Name: "method", Usage: "choose tests by `NAME`: spread, relevance or random (default: spread)"},
			&cli.FloatFlag{Name: "discount", Value: criticality.DefaultDiscount, Usage: "count harm `X` times as much for each step until it happens"},
			countFlag("walks", 0, "learn a system other than automata from `N` random walks (default: 500)"),
			newKeyFlag("seed", "the seed `N` of the random walks"), setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			result, err := models.Criticality(ctx, source, models.CriticalityOptions{
				Overrides: changes, Method: c.String("method"), Budget: criticality.Budget{Size: c.Int("size"), Steps: c.Int("steps")},
				Discount: c.Float("discount"), Walks: c.Int("walks"), Out: c.String("out"),
			})
			if err != nil {
				return err
			}
			return out.result(result, func(w io.Writer) { describeCriticality(w, result, c.String("out")) })
		},
	}
}

func describeCriticality(w io.Writer, r *criticality.Result, dir string) {
	const shown = 10
	fmt.Fprintf(w, "%s learned from %s and %s", count(len(r.Components), "component"), count(r.States, "joint state"), count(r.Moves, "move"))
	if r.SystemSteps > 0 {
		fmt.Fprintf(w, ", sampled in %s", count(r.SystemSteps, "system step"))
	}
	fmt.Fprintf(w, ".\n\nThe most critical of %s:\n  highest     mean\n", count(len(r.Mutated), "mutated action"))
	for _, rating := range r.Mutated[:min(shown, len(r.Mutated))] {
		fmt.Fprintf(w, "%9.4g%9.4g  %s\n", rating.Highest, rating.Mean, rating.Action)
	}
	if r.Tests.Cases == 0 {
		fmt.Fprintln(w, "\nNothing leads to harm, so no decision is relevant and there are no tests.")
		return
	}
	fmt.Fprintf(w, "\nThe most relevant of %s:\n", count(r.DecisionCount, "joint decision"))
	for _, decision := range r.Decisions[:min(shown/2, len(r.Decisions))] {
		fmt.Fprintf(w, "%9.4g  %s (%s)\n", decision.Relevance, decision.Action, decision.State)
	}
	fmt.Fprintf(w, "\nDerived %s of %s in all, by the method %s.\n", count(r.Tests.Cases, "test"), count(r.Tests.Steps, "step"), r.Method)
	fmt.Fprintf(w, "They cover %.1f%% of the relevance and kill %d of %s; as many random steps cover %.1f%% and kill %d.\n",
		100*r.Tests.Covered, r.Tests.Killed, count(r.Mutants, "mutant"), 100*r.Random.Covered, r.Random.Killed)
	if dir == "" {
		fmt.Fprintln(w, "--out SUITE keeps them.")
	} else {
		describeSuite(w, dir)
	}
}
