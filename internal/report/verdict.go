package report

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/shell"
)

// changeBytes is about how much room the failures of two versions may take on a page.
const changeBytes = 250_000

// answer says who won the comparison, and claims no more than its tests allow.
func (p *comparisonPage) answer() {
	tables := slices.DeleteFunc(slices.Clone(p.result.Tables), func(t comparison.Table) bool { return len(t.Groups) == 0 })
	p.Verdict, p.Headline, p.Subject = "neutral", "There is nothing to compare yet", "comparison"
	if len(tables) == 0 {
		return
	}
	first := &tables[0]
	p.Subject = fmt.Sprintf("%s · comparison · %s each", name(first.System), count(len(p.result.Seeds), "seed"))
	p.Caveat = "These are counts under testers that are trying to cause failures. They do not say how often the system fails in the field."
	wins, champion := map[string]int{}, ""
	for _, t := range tables {
		if best := t.Groups[0].Name; clearWin(&t) {
			if wins[best]++; wins[best] > wins[champion] {
				champion = best
			}
		}
	}
	switch {
	case len(tables) == 1 && len(first.Groups) == 1:
		p.Headline = fmt.Sprintf("Only %s played", name(first.Groups[0].Name))
	case champion == "":
		p.Headline = "No tester is clearly the best"
	case len(tables) == 1:
		p.Headline = fmt.Sprintf("%s does best on %s", name(champion), p.Metric)
	default:
		p.Headline = fmt.Sprintf("%s clearly does best in %d of %d settings", name(champion), wins[champion], len(tables))
	}
	for _, t := range tables[:min(len(tables), 4)] {
		p.sayStanding(&t)
	}
	p.warnOfShortRuns(tables)
}

// clearWin reports whether the best group is significantly better than every other.
func clearWin(t *comparison.Table) bool {
	return len(t.Groups) > 1 && !slices.ContainsFunc(t.Groups[1:], func(rival comparison.Group) bool {
		odds := oddsOf(t, t.Groups[0].Name, rival.Name)
		return odds == nil || !odds.Significant || odds.Value <= 0.5
	})
}

func (p *comparisonPage) sayStanding(t *comparison.Table) {
	best, text := t.Groups[0], "In "
	if t.Title != "" {
		text = "With " + name(t.Title) + ", in "
	}
	text += fmt.Sprintf("%s, %s scores %s on %s", count(t.Steps, "step"), name(best.Name), number(best.Metric.Value), p.Metric)
	if len(t.Groups) == 1 {
		p.say("%s.", text)
		return
	}
	second := t.Groups[1]
	p.say("%s, against %s for %s.", text, number(second.Metric.Value), name(second.Name))
	if odds := oddsOf(t, best.Name, second.Name); odds != nil && !odds.Significant {
		p.say("With %s, that difference may be chance.", count(len(best.Runs), "seed"))
	} else if odds != nil {
		p.say("A run of %s beats one of %s %s of the time.", name(best.Name), name(second.Name), percent(odds.Value))
	}
}

func (p *comparisonPage) warnOfShortRuns(tables []comparison.Table) {
	short := 0
	for _, t := range tables {
		for _, g := range t.Groups {
			for _, run := range g.Runs {
				if run.Steps < t.Steps {
					short++
				}
			}
		}
	}
	if short > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s stopped before the budget was spent, so the budgets are not all equal.", count(short, "run")))
	}
}

// changes is how two versions differ at one point of the grid.
type changes struct {
	Title, Old, New string
	Fates           []fate
}

type fate struct {
	Name, Meaning string
	Count         int64
	Failures      []change
}

type change struct {
	comparison.Change
	Command string
}

var meanings = map[comparison.Fate]string{
	comparison.Introduced:   "in the new version only",
	comparison.Fixed:        "in the old version only",
	comparison.Persisting:   "in both versions",
	comparison.Changed:      "the other version fails in another way",
	comparison.Flaky:        "their cases do not repeat reliably",
	comparison.Inapplicable: "the other version cannot play their cases",
	comparison.Unchecked:    "no case was kept to check them with",
}

// addChanges makes the difference between two versions the answer, if there are two.
func (p *comparisonPage) addChanges(dir string) {
	all, totals, listed := p.result.Changes, map[comparison.Fate]int{}, 0
	if len(all) == 0 {
		return
	}
	for _, c := range limit(&p.page, all, maxTables, "further list") {
		shown := &changes{Title: name(c.Settings.String()), Old: name(c.OldVersion), New: name(c.NewVersion)}
		for _, kind := range comparison.Fates {
			if f := newFate(dir, &c, kind, changeBytes/min(len(all), maxTables)); f.Count > 0 {
				shown.Fates, listed = append(shown.Fates, f), listed+len(f.Failures)
			}
		}
		p.Changes = append(p.Changes, shown)
	}
	total := 0
	for _, c := range all {
		for kind, n := range c.Counts {
			totals[kind], total = totals[kind]+n, total+n
		}
	}
	if total > listed {
		p.leaveOut("%s of the two versions. See summary.json.", count(total-listed, "failure"))
	}
	for _, kind := range comparison.Fates[:3] {
		p.Figures = append(p.Figures, figure{whole(totals[kind]), string(kind), meanings[kind]})
	}
	introduced, fixed, persisting := totals[comparison.Introduced], totals[comparison.Fixed], totals[comparison.Persisting]
	if open := total - introduced - fixed - persisting; open > 0 {
		p.Figures = append(p.Figures, figure{whole(open), "undecided", "the lists below say why"})
	}
	p.Verdict, p.Headline, p.Lead = "found", "The new version has "+count(introduced, "new failure"), nil
	if introduced == 0 {
		p.Verdict, p.Headline = "clear", "No new failure found in the new version"
	}
	p.say("The testers found %s in the two versions. A failure counts as new or fixed only if the other version passes all of its cases.", count(total, "distinct failure"))
	if len(p.result.Tables) > 0 {
		p.say("Each run had %s; a larger budget may find more.", count(p.result.Tables[0].Steps, "step"))
	}
}

func newFate(dir string, c *comparison.Changes, kind comparison.Fate, room int) fate {
	f := fate{Name: string(kind), Meaning: meanings[kind], Count: int64(c.Counts[kind])}
	for _, from := range c.Failures {
		if from.Fate != kind || room < 0 {
			continue
		}
		shown := change{Change: from}
		shown.Failure, shown.Signature, shown.Evidence = name(from.Failure), name(from.Signature), clip(from.Evidence, 3*nameBytes)
		if from.Case != "" {
			// The config of the case's own run names the version that has the failure.
			path := filepath.Join(dir, filepath.FromSlash(from.Case))
			shown.Command = shell.Replay(path, filepath.Dir(filepath.Dir(path)), true)
		}
		f.Failures = append(f.Failures, shown)
		room -= 200 + len(shown.Failure) + len(shown.Signature) + len(shown.Evidence) + len(shown.Command)
	}
	return f
}
