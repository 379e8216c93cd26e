package report

import (
	"fmt"

	"github.com/gauntlet/gauntlet/suite/evolve"
)

type evolveView struct {
	Charts []chart
	Study  *evolve.Study
}

var aggregationWords = map[evolve.Aggregation]string{evolve.Max: "each mutant's most severe kill", evolve.Sum: "every kill"}

func viewEvolve(p *suitePage, r *evolve.Result) any {
	p.Headline = fmt.Sprintf("%d of %s killed in %s", r.Killed, count(r.Mutants, "mutant"), count(r.Steps, "step"))
	p.say("Found by the %s method in %s. The score adds up the severity of %s.", name(string(r.Method)), count(r.Evaluations, "evaluation"), aggregationWords[r.Aggregation])
	p.keepSize(figure{whole(r.Score), "mutation score", "by " + name(string(r.Aggregation))})
	view := evolveView{Study: r.Study}
	plot := func(aggregation evolve.Aggregation, note string, lines ...line) {
		view.Charts = append(view.Charts, p.addChart(chart{
			Title: "Score by " + aggregationWords[aggregation], Note: note, Unit: "evaluation", Floating: true, Lines: lines,
		}))
	}
	if r.Study == nil {
		plot(r.Aggregation, "The best so far.", scoreLine(r, r.Method, r.Curve))
		return view
	}
	for _, aggregation := range evolve.Aggregations {
		var lines []line
		for _, standing := range r.Study.Standings {
			if standing.Aggregation == aggregation {
				l := scoreLine(r, standing.Method, standing.Curve)
				l.Colour = len(lines)
				lines = append(lines, l)
			}
		}
		plot(aggregation, "The best so far: the mean of "+count(r.Study.Seeds, "seed")+".", lines...)
	}
	return view
}

func scoreLine[T int | float64](r *evolve.Result, method evolve.Method, curve []T) line {
	l := line{Name: string(method)}
	for i, score := range curve {
		l.add(float64(i+1)*r.CurveStep(), float64(score))
	}
	return l
}
