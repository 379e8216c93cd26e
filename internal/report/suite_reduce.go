package report

import (
	"fmt"

	"github.com/gauntlet/gauntlet/suite/reduce"
)

type reduceView struct {
	*reduce.Result
	Charts []chart
	Graph  *graph
}

// WriteKept writes the page of a reduction whose tests are only names in a kill matrix.
func WriteKept(dir string) error {
	p := &suitePage{dir: dir}
	p.Subject, p.Verdict = "the tests of a kill matrix", "neutral"
	if err := section("reduce", viewReduce)(p); err != nil {
		return &DataError{err}
	}
	return p.write()
}

func viewReduce(p *suitePage, r *reduce.Result) any {
	view := reduceView{Result: r}
	p.Headline = fmt.Sprintf("%s of %s kept, in %s", whole(r.Cases.Kept), count(r.Cases.Of, "case"), count(r.Steps.Kept, "step"))
	p.say("They were chosen by the method %s, which saw %s.", name(string(r.Method)), name(r.Saw))
	p.Figures = nil
	show := func(share *reduce.Share, label string) {
		if share != nil && share.Of > 0 {
			p.Figures = append(p.Figures, figure{share.Percent(), label, whole(share.Kept) + " of " + whole(share.Of)})
		}
	}
	show(&r.Steps, "of the steps")
	if m := r.Mutants; m != nil {
		show(&m.Killed, "of the kills")
		curve, steps, killed := line{Name: "killed"}, 0, 0
		curve.add(0, 0)
		for _, kept := range r.Kept {
			steps, killed = steps+kept.Steps.Kept, killed+kept.NewKills
			curve.add(float64(steps), reduce.Share{Kept: killed, Of: m.Killed.Of}.Ratio())
		}
		view.Charts = append(view.Charts, p.addChart(chart{
			Title: "Mutants killed", Note: "As a share of those that all cases kill, when the kept ones run in the order below.", Percent: true, Stairs: true, Lines: []line{curve},
		}))
	}
	show(r.Labels, "of the labels")
	if show(&r.Failures, "of the distinct failures"); r.Failures.Kept < r.Failures.Of {
		p.Warnings = append(p.Warnings, fmt.Sprintf("No case is left for %s.", count(r.Failures.Of-r.Failures.Kept, "distinct failure")))
	}
	if c := r.Clustering; c != nil && !c.Converged {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The method had not settled after %s.", count(c.Rounds, "round")))
	}
	r.Kept = listed(p, r.Kept, "kept cases")
	if r.Machine != nil && len(r.Machine.Busiest) > 0 {
		view.Graph = layOut(r.Machine)
	}
	return view
}
