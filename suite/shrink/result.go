package shrink

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/cases"
)

// Result is the record of building a suite.
type Result struct {
	// Read counts the sources' cases, Passing those that expect no failure, and Distinct the others' distinct failures.
	Read     int `json:"cases_read"`
	Passing  int `json:"cases_without_failure"`
	Distinct int `json:"distinct_failures"`
	// StepsBefore and Steps sum over the cases kept.
	StepsBefore int `json:"steps_before"`
	Steps       int `json:"steps"`
	// SystemSteps is what shrinking cost.
	SystemSteps int64          `json:"system_steps"`
	Statuses    map[Status]int `json:"statuses"`
	// Cases come riskiest first.
	Cases []Row `json:"cases"`
}

// Row describes one case of the suite.
type Row struct {
	File        string  `json:"file"`
	Failure     string  `json:"failure"`
	Signature   string  `json:"signature"`
	Risk        float64 `json:"risk"`
	Source      string  `json:"source"`
	StepsBefore int     `json:"steps_before"`
	Steps       int     `json:"steps"`
	Status      Status  `json:"status"`
	Reproduced  int     `json:"reproduced"`
	Runs        int     `json:"runs"`
}

// longestName bounds the words in a file's name.
const longestName = 80

var signatureWord = regexp.MustCompile(`[a-z0-9]+`)

// FileName depends on the failure alone, so that it stays from one build to the next. It
// starts with the place of the case's risk among those that the system declares.
func FileName(c *cases.Case, declared []float64) string {
	risks := slices.Compact(slices.Sorted(slices.Values(declared)))
	below, _ := slices.BinarySearch(risks, c.Risk)
	words := cases.Slug(c.Failure)
	for _, word := range signatureWord.FindAllString(strings.ToLower(c.Signature), longestName) {
		if len(words)+len(word) >= longestName {
			break
		}
		words += "-" + word
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", c.SystemName, c.Failure, c.Signature))
	return fmt.Sprintf("%0*d-%s-%x.json", len(strconv.Itoa(len(risks))), max(len(risks)-below, 1), words, sum[:5])
}

// Keep ranks the rows by risk, then steady before flaky, then short before long. It keeps
// those that fit within size cases and so many steps, where zero is no limit.
func (r *Result) Keep(rows []Row, size, steps int) {
	rate := func(row Row) float64 { return float64(row.Reproduced) / float64(max(row.Runs, 1)) }
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Risk, a.Risk), cmp.Compare(rate(b), rate(a)), cmp.Compare(a.Steps, b.Steps), cmp.Compare(a.File, b.File))
	})
	r.Statuses = map[Status]int{}
	for _, row := range rows {
		if (size == 0 || len(r.Cases) < size) && (steps == 0 || r.Steps+row.Steps <= steps) {
			r.Cases, r.Steps, r.StepsBefore = append(r.Cases, row), r.Steps+row.Steps, r.StepsBefore+row.StepsBefore
			r.Statuses[row.Status]++
		}
	}
}

// Remarks says in sentences which cases are left out or not known to be minimal, and why.
func (r *Result) Remarks() (remarks []string) {
	if r.Passing > 0 {
		remarks = append(remarks, fmt.Sprintf("Left out, as they expect no failure: %d of the %d read.", r.Passing, r.Read))
	}
	for _, reason := range []struct {
		status Status
		words  string
	}{
		{Flaky, "Flaky, and kept with their rate"},
		{NotReproduced, "Did not fail again, and kept as they were"},
		{Capped, "May shrink further, as --effort ran out"},
		{Lost, "May shrink further, as the system was lost on the way"},
		{Interrupted, "May shrink further, as the build was cut short"},
	} {
		if first := slices.IndexFunc(r.Cases, func(row Row) bool { return row.Status == reason.status }); first >= 0 {
			remarks = append(remarks, fmt.Sprintf("%s: %d of %d, such as %s.", reason.words, r.Statuses[reason.status], len(r.Cases), r.Cases[first].File))
		}
	}
	return remarks
}
