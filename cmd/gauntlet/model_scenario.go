package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/internal/input"
)

func scenarioCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "scenario", Usage: "explore a scenario model: states, failures and coverage", ArgsUsage: "MODEL|CONFIG",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the shortest failures, and tests that cover the model, to a new `SUITE`"},
			countFlag("paths", 0, "write every whole episode instead, up to `N` of them"),
			countFlag("max-states", 1_000_000, "give up beyond `N` states"),
			&cli.BoolFlag{Name: "source", Usage: "only print the model's text"},
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			name, changes, err := argument(c)
			switch {
			case err != nil:
				return err
			case c.Bool("source") && (c.IsSet("out") || c.IsSet("paths") || c.IsSet("max-states")):
				return input.Errorf("--source explores nothing, so --out, --paths and --max-states do not apply")
			case c.Bool("source"):
				text, err := models.ScenarioSource(name, changes)
				if err != nil {
					return err
				}
				return out.result(map[string]string{"source": string(text)}, func(w io.Writer) { fmt.Fprint(w, string(text)) })
			}
			e, err := models.ExploreScenario(ctx, name, models.Exploring{Overrides: changes, MaxStates: c.Int("max-states"), Out: c.String("out"), Paths: c.Int("paths")})
			if err != nil {
				return err
			}
			if err := out.result(e, func(w io.Writer) { describeExploration(w, e, c.String("out")) }); err != nil || len(e.Mistakes) == 0 {
				return err
			}
			return input.Errorf("%s", e.Mistakes[0].Error)
		},
	}
}

func describeExploration(w io.Writer, e *models.Explored, suite string) {
	name := e.Model
	if e.Fault != "" {
		name += " with the fault " + e.Fault
	}
	fmt.Fprintf(w, "%s has %s and %s.\n", name, count(e.States, "state"), count(e.Edges, "choice"))
	if len(e.Failures) == 0 {
		fmt.Fprintln(w, "No assertion can fail.")
	} else {
		fmt.Fprintf(w, "Within %s it fails with probability %.6g under uniform choice, and %.6g by its weights.\n", count(e.Horizon, "decision"), e.RandomRate, e.NominalRate)
	}
	for _, f := range e.Failures {
		fmt.Fprintf(w, "  %s (%s) after %s: %s\n", f.Failure, f.Signature, count(f.Decisions, "decision"), abridge(f.Actions))
	}
	describeCoverage(w, "Reachable", e.Coverage)
	for _, warning := range e.Warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
	for _, m := range e.Mistakes {
		fmt.Fprintf(w, "Error in the model, whose paths were discarded: %s\n  after %s: %s\n", m.Error, count(len(m.Actions), "decision"), abridge(m.Actions))
	}
	if suite != "" {
		fmt.Fprintf(w, "Wrote %s to %s.\n", count(e.Cases, "case"), suite)
	}
	if e.AllPaths != nil && !*e.AllPaths {
		fmt.Fprintln(w, "The model has more episodes than that.")
	}
}

func abridge(actions []string) string {
	const shown = 6
	if len(actions) > shown {
		return "..., " + strings.Join(actions[len(actions)-shown:], ", ")
	}
	return strings.Join(actions, ", ")
}

func describeCoverage(w io.Writer, heading string, coverage []catalog.Coverage) {
	var parts []string
	for _, c := range coverage {
		if c.Declared > 0 {
			parts = append(parts, fmt.Sprintf("%d of %d %s", c.Covered, c.Declared, c.Kind))
		}
	}
	if len(parts) > 0 {
		fmt.Fprintf(w, "%s: %s.\n", heading, strings.Join(parts, ", "))
	}
}
