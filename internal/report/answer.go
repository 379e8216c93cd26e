package report

import (
	"fmt"

	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/train"
)

// answer says what the run found.
func (p *runPage) answer() {
	t, soFar := p.tally, ""
	if p.unfinished() {
		soFar = " so far"
	}
	spent := fmt.Sprintf("%s over %s", count(t.Steps, "step"), count(t.Episodes, "episode"))
	switch {
	case t.Steps == 0:
		p.Verdict, p.Headline = "neutral", "No step has been recorded"
		p.say("This report says nothing about %s.", p.systemName())
		return
	case p.rewarded():
		mean := number(p.episodes.all.reward.mean())
		p.Verdict, p.Headline = "neutral", fmt.Sprintf("An episode earned %s on average%s", mean, soFar)
		p.say("This game has rewards of its own. The tester played %s, and met %s.", spent, count(t.Failures, "failure"))
		p.Figures = []figure{{mean, "reward an episode", "over the whole run"}}
	case t.Failures == 0:
		p.Verdict, p.Headline = "clear", fmt.Sprintf("No failure found in %s%s", count(t.Steps, "step"), soFar)
		p.say("The tester spent %s and %s never failed. That shows only that this budget did not suffice, not that the system is safe.", spent, p.systemName())
		p.sayClosest()
	default:
		p.Verdict, p.Headline = "found", fmt.Sprintf("Found %s%s", count(t.DistinctFailures, "distinct failure"), soFar)
		p.sayFound(spent)
	}
	if !p.rewarded() || t.Failures > 0 {
		p.showRate()
	}
	budget := figure{whole(t.Steps), "system steps spent", count(t.Episodes, "episode")}
	if !p.unfinished() {
		budget.Note += ", " + duration(p.run.Seconds)
	}
	p.Figures = append(p.Figures, budget)
}

func (p *runPage) sayClosest() {
	p.Figures = []figure{{"0", "failures", ""}}
	if margin := p.episodes.all.margin; margin.n > 0 {
		p.say("At its closest, %s came down to %s; a failure takes it to 0 or below.", name(p.spec.Margin), number(margin.least))
		p.Figures = append(p.Figures, figure{number(margin.least), "closest to failing", "the lowest " + name(p.spec.Margin)})
	}
}

func (p *runPage) sayFound(spent string) {
	t := p.tally
	often := times(t.Failures)
	if p.unfinished() {
		often = "at least " + often
	}
	p.say("In %s, %s failed %s.", spent, p.systemName(), often)
	if kinds := len(p.findings.groups); kinds == 1 && t.Failures == 1 {
		p.say("The failure was “%s”.", p.Groups[0].Name)
	} else if kinds == 1 {
		p.say("Every failure is of one kind, “%s”.", p.Groups[0].Name)
	} else if kinds > 1 {
		top, standing := p.Groups[0], "the riskiest is"
		if top.Risk == p.Groups[1].Risk {
			standing = "none is riskier than"
		}
		p.say("Of the %s kinds of failure found, %s “%s”, seen %s.", whole(kinds), standing, top.Name, times(top.Failures))
	}
	if p.example != "" && t.DistinctFailures > 1 {
		p.say("A failure is distinct if it has a new signature, such as “%s”.", p.example)
	}
	// Discoveries late in a run say whether more budget would pay.
	if late := p.findings.discoveredAfter(t.Steps - t.Steps/4); late > 0 && t.DistinctFailures > 1 {
		p.say("The last quarter of the run still brought %s, so more steps will probably find more.", count(late, "new one"))
	} else if late == 0 {
		p.say("The last quarter of the run brought no new one.")
	}
	p.Figures = []figure{{whole(t.DistinctFailures), "distinct failures", "of " + whole(t.Failures) + " in all; total risk " + number(t.DistinctRisk)}}
	if t.DistinctFailures == 1 {
		p.Figures[0] = figure{"1", "distinct failure", "its risk is " + number(t.DistinctRisk)}
	}
	if t.FirstFailureStep != nil {
		p.Figures = append(p.Figures, figure{whole(*t.FirstFailureStep), "steps to the first failure", ""})
		if t.FirstFailureEpisode != nil {
			p.Figures[1].Note = "in episode " + whole(*t.FirstFailureEpisode)
		}
	}
}

func (p *runPage) showRate() {
	tally := p.tally
	if p.unfinished() {
		tally = p.episodes.all.tally
	}
	if tally.Episodes == tally.LostEpisodes {
		return
	}
	rate := wordRate(tally)
	note := "95% interval " + rate[1]
	if p.unfinished() {
		note += ", of " + whole(tally.Episodes) + " recorded"
	}
	p.Figures = append(p.Figures, figure{rate[0], "of episodes failed", note})
	p.Caveat = fieldCaveat
	if abandoned := p.tally.Abandoned; abandoned > 0 {
		p.Caveat += fmt.Sprintf(" It gave up %s early to save steps, which lowers the rate.", count(abandoned, "episode"))
	}
}

// wordRate gives the share of episodes that failed, and its interval.
func wordRate(tally train.Tally) [2]string {
	rate, low, high := tally.FailureRate()
	// Rounding errors must not read as "under 0.001%" or "over 99%".
	switch rate {
	case 0:
		low = 0
	case 1:
		high = 1
	}
	return [2]string{percent(rate), percent(low) + " to " + percent(high)}
}

const fieldCaveat = "The tester is trying to cause failures, so this is not a rate in the field."

// warn says why the answer may be incomplete.
func (p *runPage) warn() {
	warning := map[string]string{
		"running":     "This run has not finished: it is still going, or it was killed. The counts are at least those shown.",
		"interrupted": "This run was interrupted.",
		"killed":      "This run was killed, so it could not stop the system. Its rows were recovered from the journal.",
		"time_limit":  "This run stopped at its time limit.",
		"diverged":    "This run stopped because training diverged.",
		"error":       "This run stopped with an error.",
	}[p.status]
	if p.run.Error != "" && !p.unfinished() {
		warning += " The cause: " + clip(p.run.Error, 10*nameBytes) + "."
	}
	if warning != "" && !p.run.Evaluation {
		warning += fmt.Sprintf(" It has spent %s of %s.", whole(p.tally.Steps), count(p.run.Budget, "step"))
		p.Resume = "gauntlet train --resume " + shell.Quote(p.run.Dir)
	}
	if warning != "" {
		p.Warnings = append(p.Warnings, warning)
	}
	if lost := max(p.tally.LostEpisodes, p.episodes.all.tally.LostEpisodes); lost > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The system broke down in %s, which count as neither failures nor passes. The first cause: %s",
			count(lost, "episode"), clip(p.run.censored(p.episodes.firstCause), 10*nameBytes)))
	}
	if p.run.Exhausted {
		p.say("The search ended because it had nothing left to try.")
	}
	if p.status == "first_failure" {
		p.say("The run stopped at its first failure, as asked.")
	}
}
