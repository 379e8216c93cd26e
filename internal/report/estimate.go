package report

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gauntlet/gauntlet/internal/estimate"
)

// estimateView is the section on the probability of failure.
type estimateView struct {
	Nominal string
	Rows    []estimateRow
	Lines   []string
}

type estimateRow struct{ Failure, Probability, Effective string }

func viewEstimate(p *page, r *estimate.Result) *estimateView {
	const listed = 100
	view := &estimateView{Nominal: clip(r.Nominal, textBytes), Rows: []estimateRow{{"any failure", r.Any.Words(), number(r.Any.Effective)}}}
	for _, kind := range r.Kinds[:min(len(r.Kinds), listed)] {
		view.Rows = append(view.Rows, estimateRow{name(kind.Failure), kind.Words(), number(kind.Effective)})
	}
	if len(r.Kinds) > listed {
		p.leaveOut("The probabilities are those of the first %d kinds of failure; %s has all.", listed, estimate.File)
	}
	for _, line := range r.Explain() {
		view.Lines = append(view.Lines, clip(line, textBytes))
	}
	p.Facts = append(p.Facts, fact{"Estimated on", fmt.Sprintf("%s %s, seed %d", name(r.System), name(r.SystemVersion), r.Seed)})
	return view
}

// addEstimate shows the estimate that the run's folder keeps, if any.
func (p *runPage) addEstimate() error {
	result, err := estimate.Read(filepath.Join(p.run.Dir, estimate.File))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	p.Estimate = viewEstimate(&p.page, result)
	return nil
}

// WriteEstimate writes the page of an estimate that has a folder of its own.
func WriteEstimate(dir string, r *estimate.Result) error {
	var p struct {
		page
		Estimate *estimateView
	}
	p.Subject, p.Verdict, p.Headline = name(r.System)+" · probability of failure", "neutral", fmt.Sprintf("A nominal episode fails with probability at most %.3g", r.Any.High)
	if r.Any.Value != nil {
		p.Headline = fmt.Sprintf("A nominal episode fails with probability %.3g", *r.Any.Value)
	}
	p.say("This holds as far as the stated disturbances, and the system as simulated, are those of the field.")
	p.Estimate = viewEstimate(&p.page, r)
	return write(dir, "estimate.html", p, map[string]any{"charts": []chart{}})
}
