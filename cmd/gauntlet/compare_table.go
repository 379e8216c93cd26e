package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// shownChanges is how many failures of each fate the terminal lists.
const shownChanges = 3

func describeComparison(w io.Writer, r *comparison.Result) {
	for _, table := range r.Tables {
		if table.Title != "" {
			fmt.Fprint(w, table.Title, ": ")
		}
		fmt.Fprintf(w, "%s, %s of %s; %s is better\n\n", table.System, count(len(r.Seeds), "seed"), count(table.Steps, "step"), r.Better)
		describeGroups(w, r, table.Groups)
		describePairs(w, table)
	}
	for _, changes := range r.Changes {
		describeChanges(w, r.Out, changes)
	}
	fmt.Fprintf(w, "Figures are interquartile means [%.0f%% interval]; the first failure is a median step.\n", 100*r.Confidence)
	fmt.Fprintf(w, "The comparison is in %s. Open its %s in a browser.\n", r.Out, report.File)
}

func describeGroups(w io.Writer, r *comparison.Result, groups []comparison.Group) {
	also := slices.Sorted(maps.Keys(groups[0].Also))
	rows := [][]string{slices.Concat([]string{"tester", r.Metric}, also, []string{"first failure", "runs with one", "seconds"})}
	for _, group := range groups {
		row, first, diverged := []string{group.Name, interval(group.Metric)}, "-", 0
		for _, metric := range also {
			row = append(row, interval(group.Also[metric]))
		}
		if median := group.FirstFailure.Median; median != nil {
			first = strconv.FormatInt(*median, 10)
		}
		row = append(row, first, fmt.Sprintf("%d of %d", group.FirstFailure.Observed, len(group.Runs)), figure(group.Seconds.Value))
		for _, run := range group.Runs {
			if run.Status == comparison.Diverged {
				diverged++
			}
		}
		if diverged > 0 {
			row = append(row, count(diverged, "run")+" diverged")
		}
		rows = append(rows, row)
	}
	writeRows(w, rows)
}

// describePairs sets the best against all others, and all others against random.
func describePairs(w io.Writer, table comparison.Table) {
	rows := [][]string{{"pair", "chance to win", "ratio", "p"}}
	for _, pair := range table.Pairs {
		if pair.A != table.Groups[0].Name && pair.A != comparison.Baseline && pair.B != comparison.Baseline {
			continue
		}
		ratio := "-"
		if pair.Ratio != nil {
			ratio = interval(*pair.Ratio)
		}
		chance := pair.Probability
		rows = append(rows, []string{
			pair.A + " vs " + pair.B, fmt.Sprintf("%.2f [%.2f, %.2f]", chance.Value, chance.Low, chance.High), ratio, fmt.Sprintf("%.2g", pair.P), significance(pair.Significant),
		})
	}
	if len(rows) > 1 {
		writeRows(w, rows)
	}
}

func describeChanges(w io.Writer, dir string, changes comparison.Changes) {
	var counts []string
	for i, fate := range comparison.Fates {
		if i < 3 || changes.Counts[fate] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", changes.Counts[fate], fate))
		}
	}
	fmt.Fprintf(w, "%s: %s.\n\n", strings.TrimSpace("Failures from the old version to the new "+changes.Settings.String()), strings.Join(counts, ", "))
	listed := map[comparison.Fate]int{}
	for _, change := range changes.Failures {
		switch listed[change.Fate]++; {
		case listed[change.Fate] <= shownChanges:
			fmt.Fprintf(w, "  %s: %s\n    %s\n", change.Fate, env.FailureTitle(change.Failure, change.Signature), change.Evidence)
			if change.Case != "" {
				fmt.Fprintf(w, "    %s\n", shell.Quote(filepath.Join(dir, change.Case)))
			}
		case listed[change.Fate] == shownChanges+1:
			fmt.Fprintf(w, "  %s: %d more in summary.json\n", change.Fate, changes.Counts[change.Fate]-shownChanges)
		}
	}
	if len(changes.Failures) > 0 {
		fmt.Fprintln(w)
	}
}

func interval(e stats.Estimate) string {
	return fmt.Sprintf("%s [%s, %s]", figure(e.Value), figure(e.Low), figure(e.High))
}
