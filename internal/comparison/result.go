// Package comparison sets testers side by side. A [Plan] lists the runs; they may then
// be made in any order and anywhere; and their folders are gathered into a [Result].
package comparison

import (
	"strings"

	"github.com/gauntlet/gauntlet/internal/stats"
)

// FormatVersion is that of a comparison's plan and summary.
const FormatVersion = 1

// Result is what a comparison's summary.json holds. Its paths start at that folder.
type Result struct {
	FormatVersion int `json:"format_version"`
	// Kind is "comparison", which tells this summary from a run's.
	Kind    string `json:"kind"`
	Version string `json:"version"`
	// Out is the folder, as the command was given it.
	Out string `json:"out"`
	// Metric is a dotted path into each run's summary, and Better is "higher" or "lower".
	Metric     string  `json:"metric"`
	Better     string  `json:"better"`
	Seeds      []int64 `json:"seeds"`
	Confidence float64 `json:"confidence"`
	// Tables has one entry for each point of the grid, and each version of the system.
	Tables []Table `json:"tables"`
	// Changes has one entry for each point of the grid, if two versions are compared.
	Changes []Changes `json:"changes,omitempty"`
}

// Setting is one key of the grid at one of its values, which is written as in YAML.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Settings is a point of the grid.
type Settings []Setting

func (s Settings) String() string {
	words := make([]string, len(s))
	for i, setting := range s {
		words[i] = setting.Key + "=" + setting.Value
	}
	return strings.Join(words, " ")
}

// The two versions of a system.
const (
	Old = "old"
	New = "new"
)

// Table holds the groups that played the same game with the same budget.
type Table struct {
	// Title is empty if there is no other table.
	Title    string   `json:"title"`
	Settings Settings `json:"settings"`
	// Side is Old or New, if two versions are compared.
	Side          string `json:"side,omitempty"`
	System        string `json:"system"`
	SystemVersion string `json:"system_version"`
	// Steps is each run's budget.
	Steps int64 `json:"steps"`
	// Groups runs from best to worst. One of them is named "random".
	Groups []Group `json:"groups"`
	// Pairs has every two groups once, in the order of Groups, with the better as A.
	Pairs []Pair `json:"pairs"`
}

// Group is the runs that differ in their seed alone. Estimates are interquartile means.
type Group struct {
	// Name is the tester's or variant's, followed by its Settings.
	Name    string `json:"name"`
	Tester  string `json:"tester"`
	Variant string `json:"variant,omitempty"`
	// Settings holds the keys of the grid that are the tester's own.
	Settings Settings       `json:"settings"`
	Metric   stats.Estimate `json:"metric"`
	// Also holds further metrics, by their paths.
	Also    map[string]stats.Estimate `json:"also,omitempty"`
	Seconds stats.Estimate            `json:"seconds"`
	// FirstFailure is the steps to the first failure; runs that found none are censored.
	FirstFailure stats.Survival `json:"first_failure"`
	// Curve is the distinct failures so far, at up to 101 steps from 0 to the budget.
	Curve []stats.Point `json:"curve"`
	Runs  []Run         `json:"runs"`
}

// Run is one run folder.
type Run struct {
	Dir              string  `json:"dir"`
	Seed             int64   `json:"seed"`
	Status           string  `json:"status"`
	Metric           float64 `json:"metric"`
	Steps            int64   `json:"steps"`
	Seconds          float64 `json:"seconds"`
	Failures         int64   `json:"failures"`
	DistinctFailures int64   `json:"distinct_failures"`
	FirstFailureStep *int64  `json:"first_failure_step"`
}

// Pair sets two groups, by name, against each other.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Probability is that of a run of A doing better than a run of B; a tie counts as half.
	Probability stats.Estimate `json:"probability"`
	// Ratio is A's metric over B's, or nil if B's is too near zero.
	Ratio *stats.Estimate `json:"ratio"`
	// P is the rank test's two-sided p-value, and Significant means that it is below 0.05.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
}

// Fate is what became of a failure between two versions.
type Fate string

// The fates. All but the first three leave the question open.
const (
	// Introduced failures occur in the new version, and the old passes all their cases.
	Introduced Fate = "new"
	// Fixed failures occur in the old version, and the new passes all their cases.
	Fixed Fate = "fixed"
	// Persisting failures occur in both.
	Persisting Fate = "persisting"
	// Changed failures occur in one, and the other fails one of their cases in another way.
	Changed Fate = "changed"
	// Flaky failures were seen in one version only, and their cases do not repeat reliably.
	Flaky Fate = "flaky"
	// Inapplicable failures have a case that the other version cannot play to its end.
	Inapplicable Fate = "inapplicable"
	// Unchecked failures have no case, since their runs could keep no more.
	Unchecked Fate = "unchecked"
)

// Fates lists them in the order in which they are shown.
var Fates = []Fate{Introduced, Fixed, Persisting, Changed, Flaky, Inapplicable, Unchecked}

// Changes is how the failures of two versions of a system differ.
type Changes struct {
	Settings   Settings     `json:"settings"`
	OldVersion string       `json:"old_version"`
	NewVersion string       `json:"new_version"`
	Counts     map[Fate]int `json:"counts"`
	// Failures is in the order of Fates, and then of falling risk.
	Failures []Change `json:"failures"`
}

// Change is one distinct failure.
type Change struct {
	Failure   string  `json:"failure"`
	Signature string  `json:"signature"`
	Risk      float64 `json:"risk"`
	Fate      Fate    `json:"fate"`
	// Evidence says in a sentence why.
	Evidence string `json:"evidence"`
	// Case is the file that shows it, if there is one.
	Case string `json:"case,omitempty"`
}
