package report

import (
	"path"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/stats"
)

// contest has a tester that beats random, of whose three runs only one found a failure.
func contest(suffix string) *comparison.Result {
	group := func(name string, found float64, waits ...stats.Wait) comparison.Group {
		estimate := stats.Estimate{Value: found, Low: found - 1, High: found + 2}
		g := comparison.Group{
			Name: name, Metric: estimate, Also: map[string]stats.Estimate{"risk" + suffix: estimate},
			FirstFailure: stats.KaplanMeier(waits), Curve: []stats.Point{{}, {Step: 1000, Estimate: estimate}},
		}
		for seed := range int64(len(waits)) {
			g.Runs = append(g.Runs, comparison.Run{Dir: path.Join("runs", "#?"+name), Seed: seed, Metric: found, Steps: 1000})
		}
		return g
	}
	never := stats.Wait{Steps: 1000, Censored: true}
	return &comparison.Result{
		Metric: "distinct_failures", Better: "higher", Seeds: []int64{0, 1, 2},
		Tables: []comparison.Table{{
			System: "weather" + suffix, Steps: 1000,
			Groups: []comparison.Group{
				group("clever"+suffix, 40, stats.Wait{Steps: 5}, stats.Wait{Steps: 7}, stats.Wait{Steps: 9}),
				group("random", 1, stats.Wait{Steps: 600}, never, never),
			},
			Pairs: []comparison.Pair{{A: "clever" + suffix, B: "random", Probability: stats.Estimate{Value: 0.9, Low: 0.7, High: 1}, Significant: true}},
		}},
	}
}

func withChanges(result *comparison.Result, suffix string) *comparison.Result {
	result.Changes = []comparison.Changes{{
		OldVersion: "1" + suffix, NewVersion: "2", Counts: map[comparison.Fate]int{comparison.Introduced: 1, comparison.Flaky: 1},
		Failures: []comparison.Change{
			{Failure: "fire" + suffix, Signature: suffix, Fate: comparison.Introduced, Evidence: suffix, Case: "runs/new/failures/fire.json"},
			{Failure: "leak", Fate: comparison.Flaky},
		},
	}}
	return result
}

func writeComparison(t *testing.T, result *comparison.Result) *written {
	t.Helper()
	dir := t.TempDir()
	must(t, WriteComparison(dir, result, false))
	return readPage(t, dir)
}

func TestAComparisonNamesAWinnerOnlyOnEvidence(t *testing.T) {
	result := contest("")
	page := writeComparison(t, result)
	page.says(t, "clever does best on distinct failures", "Each run had 1,000 steps on weather", "1 clever 40 39 to 42 7 ", "2 random 1 0 to 3 over 1,000 .*1 of 3 found one",
		`clever 90%\* 70% to 100% random 10%\* 0% to 30%`)
	if random := page.Charts[1].Lines[1]; !slices.Equal(random.X, []float64{0, 600, 1000}) || !slices.Equal(random.Y, []float64{0, 0.333333, 0.333333}) {
		t.Errorf("the runs of random that have found a failure are %+v", random)
	}
	result.Tables[0].Pairs[0].Significant = false
	writeComparison(t, result).says(t, "No tester is clearly the best", "With 3 seeds, that difference may be chance")
}

func TestTwoVersionsLeadWithWhatIsNew(t *testing.T) {
	writeComparison(t, withChanges(contest(""), "")).says(t,
		"The new version has 1 new failure", "0 fixed", "1 undecided", `gauntlet replay \S+fire.json'? --config \S+runs.new.config.yaml`)
}
