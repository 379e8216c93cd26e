package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/suite/gate"
)

func suiteRunCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "play a suite to gate a build; exit with 1 if the system fails", ArgsUsage: "SUITE",
		Flags: slices.Concat(
			flagGroup("Playing",
				configFlag(),
				setFlag(),
				learnedFlag(),
				countFlag("runs", 0, "play each case `N` times (default: 10; built-in, 1)"),
				countFlag("jobs", 0, "play `N` copies of the system at once"),
				&cli.BoolFlag{Name: "exact", Usage: "also fail a case that departs from its recording"},
				toleranceFlag(),
			),
			flagGroup("Results",
				&cli.StringFlag{Name: "junit", Usage: "write JUnit XML to `FILE`"},
				&cli.StringFlag{Name: "baseline", Usage: "let the known failures in `FILE` pass"},
				&cli.StringFlag{Name: "write-baseline", Usage: "list all that fails now in `FILE`, as known"},
				&cli.StringFlag{Name: "out", Usage: "write all cases, new ones too, to a new `SUITE`"},
			),
			flagGroup("Probing the cases that no longer fail",
				&cli.BoolFlag{Name: "search", Usage: "search near their actions", DefaultText: "if real-valued"},
				&cli.StringFlag{Name: "policy", Usage: "play the run or policy at `PATH` from their starts"},
				countFlag("steps", 0, "give each probe `N` steps for a case"),
				newKeyFlag("seed", "the seed `N` of the search and the policy"),
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			var search *bool
			if given := c.Bool("search"); c.IsSet("search") {
				search = &given
			}
			result, err := suites.Gate(ctx, source, suites.Gating{
				Replaying: suites.Replaying{Config: c.String("config"), Overrides: changes, Learned: c.String("learned"), Runs: c.Int("runs")},
				Exact:     c.Bool("exact"), Jobs: c.Int("jobs"), Policy: c.String("policy"), Search: search, Steps: int64(c.Int("steps")),
				JUnit: c.String("junit"), Baseline: c.String("baseline"), WriteBaseline: c.String("write-baseline"), Out: c.String("out"),
			}, out.progress)
			if err != nil {
				return err
			}
			return cmp.Or(out.result(result, func(w io.Writer) { describeGate(w, result, c.String("out")) }), gateError(result))
		},
	}
}

func gateError(r *gate.Result) error {
	first := func(status gate.Status) gate.Outcome {
		return r.Cases[slices.IndexFunc(r.Cases, func(o gate.Outcome) bool { return o.Status == status })]
	}
	switch r.Verdict {
	case gate.BadInput:
		return input.Errorf("%s (%s cannot be used)", first(gate.Unusable).Cause, count(r.Counts[gate.Unusable], "case"))
	case gate.Fail:
		return errSystemFailed
	case gate.NoVerdict:
		o := first(gate.Inconclusive)
		return errors.New("no verdict on " + count(r.Counts[gate.Inconclusive], "case") + ", such as " + o.Case + ": " + o.Summary())
	}
	return nil
}

func describeGate(w io.Writer, r *gate.Result, dir string) {
	const shown = 20
	for _, o := range r.Pressing()[:min(shown, len(r.Cases))] {
		status := string(o.Status)
		if o.Known {
			status += ", known"
		}
		fmt.Fprintf(w, "%-14s %s: %s\n", status, o.Case, strings.ReplaceAll(o.Summary(), "\n", " "))
	}
	if len(r.Cases) > shown {
		fmt.Fprintf(w, "and %d more; --json and --junit list all\n", len(r.Cases)-shown)
	}
	if fixed := r.NewlyFixed; len(fixed) > 0 {
		fmt.Fprintf(w, "Newly fixed since the baseline (%d): %s\n", len(fixed), strings.Join(fixed[:min(shown, len(fixed))], ", "))
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, note)
	}
	if dir == "" && r.Counts[gate.Dodged] > 0 {
		fmt.Fprintln(w, "--out saves what was found as new cases.")
	} else if dir != "" && r.Verdict != gate.BadInput {
		fmt.Fprintf(w, "The suite, with %s, is in %s, and its report in %s.\n", count(r.Saved, "new case"), dir, filepath.Join(dir, report.File))
	}
	fmt.Fprintf(w, "Verdict: %s. Of %s: %s.\n", r.Verdict, count(len(r.Cases), "case"), r.Tally())
}
