package report

import (
	"slices"

	"github.com/gauntlet/gauntlet/suite/gate"
)

type gateRow struct{ Case, Status, Summary, Saved string }

var gateHeads = map[gate.Verdict]struct{ headline, colour string }{
	gate.Pass:      {"The build passes", "clear"},
	gate.Fail:      {"The build fails", "found"},
	gate.NoVerdict: {"No verdict on the build", "neutral"},
	gate.BadInput:  {"Some cases cannot be used", "found"},
}

var gateNotes = map[gate.Status]string{
	gate.Unusable: "damaged, or no longer fit", gate.Failing: "in every run", gate.Flaky: "in some runs",
	gate.Dodged: "fail by other actions", gate.Inconclusive: "not played to their end", gate.Fixed: "no longer fail", gate.Passed: "as expected",
}

func viewGate(p *suitePage, r *gate.Result) any {
	p.Headline, p.Verdict, p.Figures = gateHeads[r.Verdict].headline, gateHeads[r.Verdict].colour, nil
	p.say("Of %s: %s.", count(len(r.Cases), "case"), r.Tally())
	if r.Saved > 0 {
		p.say("What was found near them added %s to this suite.", count(r.Saved, "case"))
	}
	for _, note := range r.Notes {
		p.say("%s", clip(note, textBytes))
	}
	for _, status := range gate.Statuses {
		if r.Counts[status] > 0 {
			p.Figures = append(p.Figures, figure{whole(r.Counts[status]), string(status), gateNotes[status]})
		}
	}
	if len(r.Cases) > mostListedCases {
		p.leaveOut("The results are those of the %d most pressing of %d cases.", mostListedCases, len(r.Cases))
	}
	var rows []gateRow
	for _, o := range r.Pressing()[:min(len(r.Cases), mostListedCases)] {
		row := gateRow{Case: name(o.Case), Status: name(string(o.Status)), Summary: clip(o.Summary(), 5*nameBytes)}
		if o.Known {
			row.Status += ", known"
		} else if slices.Contains(r.NewlyFixed, o.Case) {
			row.Status = "newly fixed"
		}
		for _, finding := range o.Findings {
			if finding.File != "" {
				row.Saved += " " + name(finding.File)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
