package report

import (
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite/shrink"
)

type builtRow struct {
	shrink.Row
	Rank         int
	Title, State string
}

func viewBuild(p *suitePage, r *shrink.Result) any {
	p.say("Built from %s with %s. Shrinking cut %s to %s.", count(r.Read, "case"), count(r.Distinct, "distinct failure"), count(r.StepsBefore, "step"), whole(r.Steps))
	p.Figures = append(p.Figures, figure{whole(r.Statuses[shrink.Minimal]), "minimal", "no step can be removed or simplified"})
	p.Facts = append(p.Facts, fact{"shrinking", count(r.SystemSteps, "system step")})
	p.Warnings = append(p.Warnings, r.Remarks()...)
	var rows []builtRow
	for i, row := range listed(p, r.Cases, "shrunk cases") {
		rows = append(rows, builtRow{row, i + 1, name(env.FailureTitle(row.Failure, row.Signature)), strings.ReplaceAll(string(row.Status), "_", " ")})
	}
	return rows
}
