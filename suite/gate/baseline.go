package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gauntlet/gauntlet/internal/jsonfile"
	"github.com/gauntlet/gauntlet/suite"
)

const (
	// BaselineVersion is that of a baseline's file.
	BaselineVersion = 1
	maxBaseline     = 1 << 30
)

// Baseline lists the failures that do not fail a build.
type Baseline struct {
	Version int       `json:"baseline_version"`
	Known   []Excused `json:"known"`
}

// Excused is a failure of one case, or the step at which it departs from its recording.
type Excused struct {
	Case    string `json:"case"`
	Failure string `json:"failure,omitempty"`
	// Signature, if left out, is any.
	Signature *string `json:"signature,omitempty"`
	DepartsAt *int    `json:"departs_at,omitempty"`
	// FoundBy names the probe without which the failure does not show.
	FoundBy string `json:"found_by,omitempty"`
}

// ReadBaseline reads a baseline's file. Its errors name the file.
func ReadBaseline(path string) (*Baseline, error) {
	b := &Baseline{}
	return b, jsonfile.Read(path, "baseline", maxBaseline, []any{Baseline{}, Excused{}}, b.parse)
}

func (b *Baseline) parse(data []byte) error {
	var head struct {
		Version int `json:"baseline_version"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return err
	case head.Version > BaselineVersion:
		return fmt.Errorf("has format version %d; use a newer Gauntlet", head.Version)
	case head.Version < 1:
		return errors.New("is not a baseline: it needs a baseline_version")
	}
	if err := jsonfile.Strict(data, b); err != nil {
		return err
	}
	for i, e := range b.Known {
		if e.Case == "" || (e.Failure == "") == (e.DepartsAt == nil) || e.Failure == "" && e.Signature != nil {
			return fmt.Errorf("entry %d of known needs a case, and either a failure or departs_at", i+1)
		}
	}
	return nil
}

// Write lays the baseline out for version control.
func (b *Baseline) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(b)
}

// Baseline lists all that went wrong in the result, including the cases saved from it.
func (r *Result) Baseline() *Baseline {
	b := &Baseline{Version: BaselineVersion, Known: []Excused{}}
	for _, o := range r.Cases {
		for _, failure := range o.allFailures() {
			e := Excused{Case: o.Case, Failure: failure.Name, Signature: &failure.Signature}
			if i := slices.IndexFunc(o.Findings, func(f Finding) bool { return f.Failure == failure }); i >= 0 {
				e.FoundBy = o.Findings[i].By
			}
			b.Known = append(b.Known, e)
		}
		for _, finding := range o.Findings {
			if finding.File != "" {
				b.Known = append(b.Known, Excused{Case: finding.File, Failure: finding.Name, Signature: &finding.Signature})
			}
		}
		if o.Departed {
			b.Known = append(b.Known, Excused{Case: o.Case, DepartsAt: &o.FirstDifference.Step})
		}
	}
	return b
}

func (o *Outcome) allFailures() []suite.Failure {
	all := slices.Clone(o.Failures)
	for _, finding := range o.Findings {
		all = append(all, finding.Failure)
	}
	slices.SortFunc(all, func(a, b suite.Failure) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Signature, b.Signature))
	})
	return slices.Compact(all)
}

// Excuse marks the outcomes that a baseline knows, in place of what an earlier one did.
func (r *Result) Excuse(b *Baseline) {
	byCase := map[string][]Excused{}
	for _, e := range b.Known {
		byCase[e.Case] = append(byCase[e.Case], e)
	}
	for i := range r.Cases {
		o := &r.Cases[i]
		known := byCase[o.Case]
		unchecked := slices.ContainsFunc(known, func(e Excused) bool { return e.FoundBy != "" && !slices.Contains(o.Probes, e.FoundBy) })
		if len(known) > 0 && !unchecked && (o.Status == Fixed || o.Status == Passed) {
			r.NewlyFixed = append(r.NewlyFixed, o.Case)
		}
		o.New = o.unknown(known)
		// What a case would have shown after the system broke down is not known.
		if o.Failed() && len(o.New) == 0 && o.Cause != "" {
			o.Status = Inconclusive
		}
		o.Known = o.Failed() && len(o.New) == 0
		delete(byCase, o.Case)
		for _, finding := range o.Findings {
			delete(byCase, finding.File)
		}
	}
	if i := slices.IndexFunc(b.Known, func(e Excused) bool { return byCase[e.Case] != nil }); i >= 0 {
		r.Note("The baseline names cases that are not in the suite (%d), such as %s.", len(byCase), b.Known[i].Case)
	}
}

func (o *Outcome) unknown(known []Excused) (titles []string) {
	for _, failure := range o.allFailures() {
		if !slices.ContainsFunc(known, func(e Excused) bool {
			return e.Failure == failure.Name && (e.Signature == nil || *e.Signature == failure.Signature)
		}) {
			titles = append(titles, failure.String())
		}
	}
	if o.Departed && !slices.ContainsFunc(known, func(e Excused) bool { return e.DepartsAt != nil && *e.DepartsAt == o.FirstDifference.Step }) {
		titles = append(titles, fmt.Sprintf("a departure at step %d", o.FirstDifference.Step))
	}
	return titles
}
