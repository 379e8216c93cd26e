package report

import "github.com/gauntlet/gauntlet/suite/criticality"

type criticalityView struct {
	Mutated, Specified []ratingRow
	Decisions          []criticality.Decision
}

// ratingRow has the highest value as a percentage of the list's.
type ratingRow struct {
	criticality.Rating
	Width int
}

func viewCriticality(p *suitePage, r *criticality.Result) any {
	const mostRows = 25
	p.Headline = count(len(p.entries), "test") + " of the decisions whose faults do the most harm"
	p.say("%s learned from %s what each of %s can lead to. The tests were chosen by the method %s.",
		count(len(r.Components), "component"), count(r.States, "joint state"), count(len(r.Mutated), "mutated action"), r.Method)
	p.keepSize(
		figure{percent(r.Tests.Covered), "of the relevance covered", "as many random steps: " + percent(r.Random.Covered)},
		figure{whole(r.Tests.Killed), "of " + count(r.Mutants, "mutant") + " killed", "as many random steps: " + whole(r.Random.Killed)})
	p.Facts = append(p.Facts, fact{"discount", number(r.Discount)})
	if len(r.Mutated) > mostRows || len(r.Specified) > mostRows || r.DecisionCount > mostRows {
		p.leaveOut("The tables of criticality and relevance have their first %d rows; record/criticality.json has more.", mostRows)
	}
	rows := func(ratings []criticality.Rating) (rows []ratingRow) {
		for _, rating := range ratings[:min(mostRows, len(ratings))] {
			row := ratingRow{Rating: rating}
			if ratings[0].Highest > 0 {
				row.Width = int(100 * rating.Highest / ratings[0].Highest)
			}
			rows = append(rows, row)
		}
		return rows
	}
	return criticalityView{rows(r.Mutated), rows(r.Specified), r.Decisions[:min(mostRows, len(r.Decisions))]}
}
