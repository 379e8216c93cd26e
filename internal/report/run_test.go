package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/train"
)

func TestThePageAgreesWithTheRun(t *testing.T) {
	run := play(t, t.TempDir(), stormy(""), 20_000, ample)
	page, tally := writeRun(t, run), run.Tally
	page.says(t,
		"Found 7 distinct failures In 20,000 steps over 2,500 episodes, weather failed "+whole(tally.Failures)+" times",
		"the riskiest is “fire”", "fire risk 50 6 distinct .* leak risk 1 1 distinct", "never seen: flood",
		"not a rate in the field")
	var seen int64
	for i, c := range page.Player.Cases {
		if seen += c.Seen; len(page.Player.Recordings[i].Steps) != c.Length+1 || strings.Contains(c.Command, "--config") {
			t.Errorf("case %+v has the steps %v", c, page.Player.Recordings[i].Steps)
		}
	}
	if found := page.Charts[0].Lines[0]; seen != tally.Failures || found.X[1] != float64(*tally.FirstFailureStep) || slices.Max(found.Y) != 7 {
		t.Errorf("the cases were seen %d times and found at %v, in a run of %+v", seen, found, tally)
	}
	rate, failed := page.Charts[1].Lines[0], 0.0
	for i, share := range rate.Y {
		if failed += share * 100; rate.Low[i] >= share || rate.High[i] <= share {
			t.Errorf("%v is not within %v to %v", share, rate.Low[i], rate.High[i])
		}
	}
	if int64(failed+0.5) != tally.FailedEpisodes {
		t.Errorf("the curve has %v failed episodes, not %d", failed, tally.FailedEpisodes)
	}
}

func TestARuleFindsThePlantedCauseAndNoneInChance(t *testing.T) {
	// Of the steps where the rule holds, those after an episode's second fail: three in four.
	writeRun(t, play(t, t.TempDir(), stormy(""), 40_000, ample)).says(t,
		`going into them, field1 is above 0\.(89|9)\d* and the tester's action is (“push”|not “wait”) A (close|fair) fit`,
		`holds for (4\.[6-9]|5|5\.[1-4])% of steps`, `7[1-9]% fail where it holds`,
		`leak risk 1 [^%]* No simple rule`)
}

func TestRulesUseOnlyStepsThatWereKeptWhateverHappened(t *testing.T) {
	writeRun(t, play(t, t.TempDir(), stormy(""), 20_000, 1<<20)).says(t, "field1 is above", `Rules rest on the first [4-7],\d+ recorded steps`)
	writeRun(t, play(t, t.TempDir(), stormy(""), 5000, 0)).says(t, "too few recorded failures", `Rules rest on the first \d recorded steps`)
}

func TestAbandonedEpisodesQualifyTheRate(t *testing.T) {
	run := play(t, t.TempDir(), stormy(""), 500, ample)
	run.Tally.Abandoned = 12
	writeRun(t, run).says(t, "gave up 12 episodes early")
}

func TestPhasesShowAVersionOnlyIfThereIsOne(t *testing.T) {
	run := play(t, t.TempDir(), stormy(""), 500, ample)
	run.Phases = []Phase{{Tally: run.Tally, FirstStep: 1}}
	writeRun(t, run).says(t, "Episodes that failed 0 none")
	run.Phases[0].SystemVersion = "v7"
	writeRun(t, run).says(t, "Episodes that failed System version 0 none .* v7")
}

func TestNothingFoundStatesTheBudget(t *testing.T) {
	calm := &weather{fields: 1, horizon: 10, oracle: func([]float64, int, int, *env.State) {}}
	writeRun(t, play(t, t.TempDir(), calm, 3000, ample)).says(t,
		"No failure found in 3,000 steps", "over 300 episodes", "not that the system is safe", "gap came down to 1",
		`0% of episodes failed 95% interval 0% to 1\.3%`)
}

func TestARunKilledBeforeItsFirstRowsShowsItsCases(t *testing.T) {
	w := stormy("")
	run := play(t, t.TempDir(), w, 2000, ample)
	for _, table := range []string{"episodes", "steps", "findings", "metrics"} {
		must(t, os.RemoveAll(filepath.Join(run.Dir, table)))
	}
	run.Status, run.Tally = "running", train.Tally{}
	for _, run.Spec = range []*env.Spec{nil, w.game().Spec()} {
		page := writeRun(t, run)
		page.says(t, "Found 7 distinct failures so far", "still going, or it was killed", "gauntlet train --resume")
		if playable := page.Player.Recordings[0] != nil; len(page.Player.Cases) != 7 || playable != (run.Spec != nil) {
			t.Errorf("%d cases; playable: %v", len(page.Player.Cases), playable)
		}
	}
}

func TestAResumedRunIsReportedPastItsOldSummary(t *testing.T) {
	run := play(t, t.TempDir(), stormy(""), 5000, ample)
	must(t, os.RemoveAll(filepath.Join(run.Dir, "findings")), os.CopyFS(filepath.Join(run.Dir, "findings"), os.DirFS(
		filepath.Join(play(t, t.TempDir(), stormy(""), 100, ample).Dir, "findings"))))
	run.Status, run.Tally = "interrupted", train.Tally{Steps: 2}
	// The rule needs the failures that steps/ has and findings/ does not yet.
	writeRun(t, run).says(t, "Found 7 distinct failures so far In 5,000 steps", "failed at least", "field1 is above")
}

func TestDamageIsNamed(t *testing.T) {
	run := play(t, t.TempDir(), stormy(""), 2000, ample)
	for name, text := range map[string]string{
		"cut.json":     `{"version": 1, "se`,
		"foreign.json": `{"version": 1, "seed": 1, "failure": "fire", "actions": [9], "trace": [{"observation": []}, {"observation": []}]}`,
	} {
		must(t, os.WriteFile(filepath.Join(run.Dir, "failures", name), []byte(text), 0o666))
	}
	writeRun(t, run).says(t, `1 case that could not be read\. The first: .*cut\.json`, "The steps of 1 case")

	for _, table := range []string{"episodes", "findings", "steps"} {
		path := filepath.Join(run.Dir, table, "part-00000000.arrow")
		sound, err := os.ReadFile(path)
		must(t, err, os.WriteFile(path, sound[:len(sound)/2], 0o666))
		if err := WriteRun(run); !errors.As(err, new(*DataError)) || !strings.Contains(err.Error(), path) {
			t.Errorf("half of %s gave %v", path, err)
		}
		must(t, os.WriteFile(path, sound, 0o666))
	}
}

// lengthy fails in a new way at the end of each long episode.
func lengthy(horizon int, suffix string) *weather {
	w := &weather{fields: 20, horizon: horizon, suffix: suffix}
	w.oracle = func(before []float64, _, step int, out *env.State) {
		if step == horizon {
			out.Fail(fire, fmt.Sprint(before[0], suffix))
		}
	}
	return w
}

func TestALargeRunStaysSmallAndSaysWhatItLeftOut(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes thousands of cases")
	}
	run := play(t, t.TempDir(), lengthy(300, strings.Repeat("<", 300)), 30_000, 1<<20)
	// Copies stand in for cases that would take long to find.
	paths, _ := filepath.Glob(filepath.Join(run.Dir, "failures", "*.json"))
	for i := range maxCases {
		must(t, os.Link(paths[i%len(paths)], filepath.Join(run.Dir, "failures", fmt.Sprint("copy-", i, ".json"))))
	}
	page := writeRun(t, run)
	page.says(t, "100 cases in failures/, past the limit of 2,000", "for lack of room", `The steps of \d+ cases`, `Some steps of \d+ long cases`, "Some fields of")
	if steps := page.Player.Recordings[0].Steps; page.size > 5e6 || steps[0] != 0 || steps[len(steps)-2] != 299 || steps[len(steps)-1] != 300 {
		t.Errorf("the page takes %d bytes, and plays the steps %v", page.size, steps)
	}
}

func TestNumbersInWords(t *testing.T) {
	for _, c := range [][2]string{
		{whole(-123456), "-123,456"}, {whole(1234567), "1,234,567"}, {number(1234.6), "1,235"}, {number(99.99), "100"}, {number(0.012345), "0.0123"},
		{percent(0), "0%"}, {percent(1e-7), "under 0.001%"}, {percent(0.0996), "10%"}, {percent(0.9999), "over 99%"}, {percent(1), "100%"},
		{wordRange(2, 3, true), "is 3"}, {wordRange(2, 5, true), "is from 3 to 5"}, {wordRange(0.1, 0.3, false), "is between 0.1 and 0.3"},
		{clip("aé", 2), "a…"}, {clip("\x1b[31m\u202e", 20), "\ufffd[31m\ufffd"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func BenchmarkWriteRun(b *testing.B) {
	everyStep := &weather{fields: 6, horizon: 1, oracle: func(before []float64, _, _ int, out *env.State) { out.Fail(leak, fmt.Sprint(before[0])) }}
	often := &weather{fields: 6, horizon: 10, oracle: func(before []float64, _, _ int, out *env.State) {
		if before[1] > 0.99 {
			out.Fail(fire, fmt.Sprint(before[0]))
		}
	}}
	for _, size := range []struct {
		name  string
		game  *weather
		steps int64
	}{
		{"10k_steps", often, 10_000}, {"1M_steps", often, 1_000_000},
		{"1M_steps_in_long_cases", lengthy(1000, ""), 1_000_000}, {"1M_failures", everyStep, 1_000_000},
	} {
		b.Run(size.name, func(b *testing.B) {
			run := play(b, b.TempDir(), size.game, size.steps, ample)
			run.Illustrator = size.game
			for b.Loop() {
				must(b, WriteRun(run))
			}
			page := readPage(b, run.Dir)
			b.ReportMetric(float64(page.size)/1e6, "MB/page")
			b.ReportMetric(float64(len(page.Player.Cases)), "cases")
		})
	}
}

func TestARuleSaysThatTwoFieldsAreNear(t *testing.T) {
	metres := []env.Field{{Name: "car", Max: 50}, {Name: "heat", Max: 900}, {Name: "wall", Min: 5, Max: 45}}
	s, random := newSample(fieldsOf(metres, ""), gapsOf(metres)), env.NewRandom(1, "test")
	for i := range 6000 {
		e := example{values: []float64{float64(random.IntN(51)), float64(random.IntN(901)), float64(5 + random.IntN(41))}, heldOut: i%3 == 0}
		if gap := e.values[0] - e.values[2]; -2 <= gap && gap <= 1 {
			e.failed = 1
		}
		s.offer(e)
	}
	if r := s.fit(0, &group{}, &rule{}); r == nil || fmt.Sprint(r.Branches) != "[[{car − wall is from -2 to 1}]]" || r.Fit() != "close" {
		t.Errorf("got %+v", r)
	}
}

func TestTheCauseOfALossIsCensoredBeforeItIsCut(t *testing.T) {
	const secret = "hunter2hunter2"
	p := &runPage{
		run:      &Run{Censor: strings.NewReplacer(secret, "***").Replace},
		episodes: &episodes{firstCause: strings.Repeat(".", 10*nameBytes-len(secret)/2) + secret},
		tally:    train.Tally{LostEpisodes: 1},
	}
	p.warn()
	if said := strings.Join(p.Warnings, " "); strings.Contains(said, "hunter2") || !strings.Contains(said, "***") {
		t.Errorf("the warnings are %q", said)
	}
}
