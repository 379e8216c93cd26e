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

	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/suites"
	"github.com/gauntlet/gauntlet/suite/gate"
)

func suiteRunCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "play a suite's cases to gate a build; exit with 1 if the system fails", ArgsUsage: "SUITE",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "config", Usage: "take the system from `CONFIG`; needed for your own systems"},
			&cli.StringFlag{Name: "junit", Usage: "write JUnit XML to `FILE`"},
			&cli.StringFlag{Name: "baseline", Usage: "let the known failures in `FILE` pass"},
			&cli.StringFlag{Name: "write-baseline", Usage: "accept all that fails now as known, and list it in `FILE`"},
			&cli.BoolFlag{Name: "exact", Usage: "also fail a case when the system departs from its recording"},
			&cli.BoolFlag{Name: "search", Usage: "search near each case that no longer fails, starting from its actions; --search=false turns it off", DefaultText: "on for real-valued actions"},
			&cli.StringFlag{Name: "policy", Usage: "play the policy of the run or the file at `PATH` from the start of each case that no longer fails"},
			countFlag("steps", 0, "give the search and the policy `N` steps each for a case (default: 20 times its length, at least 200; ten times that to search a built-in system)"),
			newKeyFlag("seed", "the seed `N` of the search and the policy"),
			&cli.StringFlag{Name: "out", Usage: "write the cases, those newly found and a report to a new `SUITE`"},
			countFlag("runs", 0, "play each case `N` times (default: 10, or once on a built-in system)"),
			countFlag("jobs", 0, "play `N` copies of the system at once (default: system.lanes, or every core for a built-in system)"),
			&cli.StringFlag{Name: "learned", Usage: "give the system what `FILE` in a run's learned/ holds, or none (default: what it knew when it failed)"},
			newKeyFlag("tolerance", "numbers within `X` of the recording count as equal"),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			var search *bool
			if given := c.Bool("search"); c.IsSet("search") {
				search = &given
			}
			bar := newProgress(out.stderr)
			result, err := suites.Gate(ctx, source, suites.Gating{
				Replaying: suites.Replaying{Config: c.String("config"), Overrides: changes, Learned: c.String("learned"), Runs: c.Int("runs")},
				Exact:     c.Bool("exact"), Jobs: c.Int("jobs"), Policy: c.String("policy"), Search: search, Steps: int64(c.Int("steps")),
				JUnit: c.String("junit"), Baseline: c.String("baseline"), WriteBaseline: c.String("write-baseline"), Out: c.String("out"),
			}, bar)
			if bar.clear(); err != nil {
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
