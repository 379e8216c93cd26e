package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/shell"
)

func describeFindings(w io.Writer, s *run.Summary) {
	spent := fmt.Sprintf("%s (%s, %.1f s)", count(s.Steps, "step"), count(s.Episodes, "episode"), s.Seconds)
	switch {
	case s.MeanReward != nil:
		fmt.Fprintf(w, "Earned %.4g an episode over %s.\n", *s.MeanReward, spent)
		spent = "those steps"
	case s.Failures == 0:
		fmt.Fprintf(w, "Found no failure in %s.\n", spent)
	}
	if s.Failures > 0 {
		fmt.Fprintf(w, "Found %s, %d distinct, in %s; the first at step %d.\n", count(s.Failures, "failure"), s.DistinctFailures, spent, *s.FirstFailureStep)
	}
	if c := s.Closest; c != nil {
		fmt.Fprintf(w, "The least margin in the recorded steps was %.4g (%s).\n", c.Least, c.Margin)
	}
	if s.Search != nil && s.Search.Complete {
		fmt.Fprintf(w, "The search is complete after %s%s; tester.rounds repeats it in other orders.\n", count(s.Search.Tests, "test"), deadEnds(s.Search.DeadEnds))
	}
	describeCoverage(w, "Covered", s.Coverage)
	describePhases(w, s.Phases)
	if s.LostEpisodes > 0 {
		fmt.Fprintf(w, "Lost %s to a system that broke down; those are not findings.\n", count(s.LostEpisodes, "episode"))
	}
}

func deadEnds(tests int64) string {
	if tests == 0 {
		return ""
	}
	return fmt.Sprintf(", of which a failure, a guard or the horizon cut %d short", tests)
}

func describePhases(w io.Writer, phases []run.PhaseSummary) {
	for i, p := range phases {
		line := fmt.Sprintf("  Phase %d: %s, %d distinct, in %s", i, count(p.Failures, "failure"), p.DistinctFailures, count(p.Steps, "step"))
		if p.Operation.Steps > 0 {
			line += fmt.Sprintf(", after %d of operation", p.Operation.Steps)
		}
		fmt.Fprintln(w, line+".")
	}
}

// suggestViews names the ways to look at what a run has kept.
func suggestViews(w io.Writer, s *run.Summary) {
	// A full disk leaves no page.
	page := filepath.Join(s.Out, report.File)
	if _, err := os.Stat(page); err == nil && s.Out != "" {
		fmt.Fprintf(w, "  %s   # open it in a browser\n", shell.Quote(page))
	}
	if s.RiskiestCase != "" && s.Execution != nil {
		fmt.Fprintln(w, " ", shell.Execute(s.RiskiestCase, s.Out))
	} else if s.RiskiestCase != "" {
		fmt.Fprintln(w, " ", shell.Replay(s.RiskiestCase, s.Out, s.Outside))
	}
}

// summary prints what a run found, if it began, and returns the error that it came with.
func (o *output) summary(summary *run.Summary, err error, more func(io.Writer, *run.Summary)) error {
	if summary == nil {
		return err
	}
	return cmp.Or(err, o.result(summary, func(w io.Writer) {
		describeFindings(w, summary)
		more(w, summary)
	}))
}
