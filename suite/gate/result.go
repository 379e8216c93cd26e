// Package gate runs a suite against a system, and decides whether a build may pass.
package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite"
)

// Status is what became of a case.
type Status string

// The statuses.
const (
	// Failing cases failed in every run, and Flaky ones in some.
	Failing Status = "failing"
	Flaky   Status = "flaky"
	// Dodged cases no longer fail as recorded, but a failure was found from their start.
	Dodged Status = "dodged"
	// Inconclusive cases never failed, but could not always be played to their end.
	Inconclusive Status = "inconclusive"
	// Fixed cases no longer fail. Passed ones were not expected to.
	Fixed  Status = "fixed"
	Passed Status = "passed"
	// Unusable cases are damaged, or do not fit the system.
	Unusable Status = "error"
)

// Statuses lists them, the most pressing first.
var Statuses = []Status{Unusable, Failing, Flaky, Dodged, Inconclusive, Fixed, Passed}

// Outcome is one case's part of a result.
type Outcome struct {
	// Case is the name of its file, and Recorded the failure that it holds, if any.
	Case     string        `json:"case"`
	Status   Status        `json:"status"`
	Recorded suite.Failure `json:"recorded"`
	// Known means that a baseline excuses all that went wrong. New lists what it does not.
	Known bool     `json:"known"`
	New   []string `json:"new,omitempty"`

	Runs        int     `json:"runs"`
	FailedRuns  int     `json:"failed_runs"`
	FailureRate float64 `json:"failure_rate"`
	// Reproduced counts the runs with the recorded failure.
	Reproduced      int               `json:"reproduced"`
	Failures        []suite.Failure   `json:"failures,omitempty"`
	FirstDifference *suite.Difference `json:"first_difference"`
	Blocked         *suite.Difference `json:"blocked,omitempty"`
	// Departed means that the difference counts as a failure.
	Departed bool `json:"departed,omitempty"`
	// Probes names those that were played from the case's start.
	Probes   []string  `json:"probes,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Steps is the case's length times its runs, and all that probes took.
	Steps int64 `json:"steps"`
	// Cause says why the case is unusable, or how the system broke down.
	Cause string `json:"cause,omitempty"`

	Took   time.Duration `json:"-"`
	Stderr string        `json:"-"`
}

// Finding is a failure that a probe found from a case's start.
type Finding struct {
	By string `json:"by"`
	suite.Failure
	// Steps is how many the probe had taken, and File the new case's name if it was saved.
	Steps int64       `json:"steps"`
	File  string      `json:"file,omitempty"`
	Case  *cases.Case `json:"-"`
}

// Failed reports whether the system failed, in a known way or not.
func (o *Outcome) Failed() bool {
	return o.Status == Failing || o.Status == Flaky || o.Status == Dodged
}

// Summary says in one line what happened.
func (o *Outcome) Summary() string {
	var parts []string
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	switch {
	case o.FailedRuns > 0:
		var titles []string
		for _, failure := range o.Failures {
			titles = append(titles, failure.String())
		}
		if o.Departed {
			titles = append(titles, "a departure")
		}
		add("%s in %d of %d runs (%.3g%%)", some(titles), o.FailedRuns, o.Runs, 100*o.FailureRate)
		if o.Reproduced == 0 && o.Recorded.Name != "" {
			add("recorded was %s", o.Recorded)
		}
	case o.Status == Fixed:
		add("no %s any more", o.Recorded)
	case o.Status == Passed:
		add("no failure")
	}
	for _, finding := range o.Findings {
		add("the %s found %s from the same start", finding.By, finding.Failure)
	}
	if len(o.New) > 0 {
		add("not in the baseline: %s", some(o.New))
	}
	if d := o.FirstDifference; d != nil {
		add("first differs at step %d: %s", d.Step, d.What)
	}
	if b := o.Blocked; b != nil && (o.FirstDifference == nil || *b != *o.FirstDifference) {
		add("stops at step %d: %s", b.Step, b.What)
	}
	if o.Cause != "" {
		add("%s", strings.ReplaceAll(o.Cause, "\n", "; "))
	}
	return strings.Join(parts, "; ")
}

func some(titles []string) string {
	const most = 3
	if len(titles) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(titles[:most], ", "), len(titles)-most)
	}
	return strings.Join(titles, ", ")
}

// Verdict is what a result means for the build.
type Verdict string

// The verdicts. Each outweighs those before it.
const (
	Pass      Verdict = "pass"
	NoVerdict Verdict = "inconclusive"
	Fail      Verdict = "fail"
	BadInput  Verdict = "error"
)

// Result is a suite's run.
type Result struct {
	Verdict Verdict        `json:"verdict"`
	Counts  map[Status]int `json:"counts"`
	// Known counts the failed cases that the baseline excuses, and NewlyFixed names those
	// that it lists and that no longer fail.
	Known      int      `json:"known"`
	NewlyFixed []string `json:"newly_fixed"`
	// Saved counts the findings that became new cases.
	Saved int       `json:"saved"`
	Notes []string  `json:"notes"`
	Cases []Outcome `json:"cases"`
}

// Note adds a remark, once.
func (r *Result) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// NoteChanges remarks on a system that is not the one on which a case was recorded.
func (r *Result) NoteChanges(c *cases.Case, spec *env.Spec) {
	switch {
	case c.SystemName != "" && c.SystemName != spec.Name:
		r.Note("Cases were recorded on the system %q; this is %q.", c.SystemName, spec.Name)
	case c.SystemName+c.SystemVersion != "" && c.SystemVersion != spec.Version:
		r.Note("Cases were recorded on version %q; this is %q.", c.SystemVersion, spec.Version)
	}
	if c.Fields == nil && slices.ContainsFunc(c.Trace, cases.Moment.HasNumbers) {
		r.Note("Some cases do not name their fields, so a renamed field would go unnoticed.")
	}
}

// Conclude counts the outcomes and sets the verdict.
func (r *Result) Conclude() {
	r.Counts, r.Known, r.Verdict = map[Status]int{}, 0, Pass
	for _, status := range Statuses {
		r.Counts[status] = 0
	}
	for _, o := range r.Cases {
		if r.Counts[o.Status]++; o.Known {
			r.Known++
		}
	}
	switch {
	case r.Counts[Unusable] > 0 || len(r.Cases) == 0:
		r.Verdict = BadInput
	case r.Counts[Failing]+r.Counts[Flaky]+r.Counts[Dodged] > r.Known:
		r.Verdict = Fail
	case r.Counts[Inconclusive] > 0:
		r.Verdict = NoVerdict
	}
}

// Pressing returns the outcomes with those first that stop the build.
func (r *Result) Pressing() []Outcome {
	rank := func(o Outcome) int {
		if o.Known {
			return 2*slices.Index(Statuses, Inconclusive) + 1
		}
		return 2 * slices.Index(Statuses, o.Status)
	}
	return slices.SortedStableFunc(slices.Values(r.Cases), func(a, b Outcome) int { return rank(a) - rank(b) })
}

// Tally gives the counts in words.
func (r *Result) Tally() string {
	var parts []string
	for _, status := range Statuses {
		if r.Counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", r.Counts[status], status))
		}
	}
	if r.Known > 0 {
		return fmt.Sprintf("%s; the baseline excuses %d", strings.Join(parts, ", "), r.Known)
	}
	return strings.Join(parts, ", ")
}
