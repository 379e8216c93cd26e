package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/suite/evolve"
)

func evolveCommand(out *output) *cli.Command {
	usual := evolve.DefaultSettings()
	return &cli.Command{
		Name: "evolve", Usage: "search for the small suite that kills mutants most severely", ArgsUsage: "CONFIG",
		Flags: slices.Concat(
			flagGroup("The suite",
				suiteOutFlag(true),
				countFlag("size", 0, fmt.Sprintf("make at most `N` cases (default: %d)", usual.Size)),
				countFlag("steps", 0, "take at most `N` steps in all"),
				countFlag("length", 0, fmt.Sprintf("take at most `N` steps in a case (default: %d)", usual.Length)),
				setFlag(),
			),
			flagGroup("The search",
				&cli.StringFlag{Name: "method", Value: string(evolve.Anneal), Usage: "search by `NAME`: anneal, plain, phases, penguin, penguin-phases, or the baselines greedy and random"},
				&cli.StringFlag{Name: "aggregate", Value: string(evolve.Max), Usage: "score a mutant by `NAME`: max, its most severe kill, or sum, all of its kills"},
				countFlag("population", usual.Population, "keep `N` suites alive; with --generations it sets every method's budget"),
				countFlag("generations", usual.Generations, "breed `N` times"),
				newKeyFlag("seed", "the seed `N`, which is a study's first"),
				&cli.BoolFlag{Name: "compare", Aliases: []string{"study"}, Usage: "also compare all methods under both aggregations"},
				countFlag("seeds", 0, "repeat the study with `N` seeds (default: 10)"),
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			result, err := suites.Evolve(ctx, source, suites.Evolving{
				Method: evolve.Method(c.String("method")), Aggregation: evolve.Aggregation(c.String("aggregate")),
				Settings: evolve.Settings{Size: c.Int("size"), Length: c.Int("length"), Population: c.Int("population"), Generations: c.Int("generations")},
				Steps:    c.Int("steps"), Study: c.Bool("compare"), Seeds: c.Int("seeds"), Overrides: changes, Out: c.String("out"), Progress: out.progress.share,
			})
			if err != nil {
				return err
			}
			return out.result(result, func(w io.Writer) { describeEvolution(w, result, c.String("out")) })
		},
	}
}

func describeEvolution(w io.Writer, r *evolve.Result, dir string) {
	fmt.Fprintf(w, "By the %s method, %s of %s in all killed %d of %s. The %s score is %d, after %s.\n",
		r.Method, count(r.Cases, "case"), count(r.Steps, "step"), r.Killed, count(r.Mutants, "mutant"), r.Aggregation, r.Score, count(r.Evaluations, "evaluation"))
	if r.Study != nil {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "\naggregation\tmethod\tscore over %s\tevaluations\n", count(r.Study.Seeds, "seed"))
		for _, s := range r.Study.Standings {
			fmt.Fprintf(table, "%s\t%s\t%.1f (%.1f to %.1f)\t%.0f\n", s.Aggregation, s.Method, s.Score.Value, s.Score.Low, s.Score.High, s.Evaluations)
		}
		fmt.Fprint(table, "\naggregation\tclaim\tratio of scores\tof evaluations\tverdict\n")
		for _, c := range r.Study.Claims {
			fmt.Fprintf(table, "%s\t%s %s %s\t%.3f (%.3f to %.3f)\t%.2f\t%s\n",
				c.Aggregation, c.Method, c.Says, c.Against, c.ScoreRatio.Value, c.ScoreRatio.Low, c.ScoreRatio.High, c.EvaluationsRatio, c.Verdict)
		}
		fmt.Fprintln(table)
		_ = table.Flush()
	}
	describeSuite(w, dir)
}
