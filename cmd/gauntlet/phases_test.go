package main

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/command/suites"
)

func trainPhases(t *testing.T, config string) run.Summary {
	return summaryOf(t, "train", writeConfig(t, config), "--out", t.TempDir())
}

func TestCasesReplayOnTheControllerThatTheyWereFoundOn(t *testing.T) {
	t.Parallel()
	summary := trainPhases(t, `{system: vacuum, tester: {kind: dfp, hidden: [32]}, steps: 6000, phases: [{}, {operation: 3000, on_failures: 0.5, repeat: 2}]}`)
	files, _ := filepath.Glob(filepath.Join(summary.Out, "failures", "*.json"))
	found := map[string]int64{}
	for _, file := range files {
		replayed, err := suites.Replay(t.Context(), file, suites.Replaying{Show: io.Discard})
		if err != nil || replayed.ReproductionRate != 1 || replayed.SystemVersion != replayed.RecordedVersion {
			t.Fatalf("%s: %+v, %v", file, replayed, err)
		}
		found[replayed.SystemVersion]++
	}
	for i, phase := range summary.Phases {
		if len(found) != 3 || found[phase.SystemVersion] != phase.NewFailures || phase.Steps != 2000 || (phase.Operation.OnFailures > 0) != (i > 0) {
			t.Errorf("phase %d is %+v; cases by version: %v", i, phase, found)
		}
	}
	if judged := summaryOf(t, "eval", summary.Out, "--episodes", 1); judged.SystemVersion != summary.Phases[2].SystemVersion {
		t.Errorf("eval played version %s", judged.SystemVersion)
	}
}

func TestACleanPhaseShortensTheNext(t *testing.T) {
	t.Parallel()
	// Two steps cannot fail, 500 do, and after its operation the ladder is too tall to.
	summary := trainPhases(t, `{system: {kind: process, command: [ladder, -learns]}, tester: random,
		phases: [{steps: 2}, {steps: 1000, shorten: 0.5}, {steps: 100, operation: 3000, shorten: 0.5}, {steps: 4, shorten: 0.5, repeat: 3}]}`)
	var steps []int64
	for _, phase := range summary.Phases {
		steps = append(steps, phase.Steps)
	}
	if !slices.Equal(steps, []int64{2, 500, 100, 2, 1, 1}) || summary.Phases[1].Failures == 0 || summary.Steps != 606 {
		t.Errorf("the phases took %v steps: %+v", steps, summary)
	}
}

func TestAFailureIsDistinctOnceInEachPhase(t *testing.T) {
	t.Parallel()
	summary := trainPhases(t, `{system: {kind: process, command: [ladder], lanes: 3}, tester: random, steps: 1001, phases: [{repeat: 2}]}`)
	first, second := summary.Phases[0], summary.Phases[1]
	if summary.DistinctFailures != 1 || second.DistinctFailures != 1 || second.NewFailures != 0 || second.FirstStep != 501 ||
		first.Failures+second.Failures != summary.Failures || first.Episodes+second.Episodes != summary.Episodes {
		t.Errorf("%+v", summary)
	}
}

func TestDFPFollowsAChangeOfObjective(t *testing.T) {
	t.Parallel()
	summary := trainPhases(t, `{system: {kind: vacuum, obstacle: [4, 5]}, tester: {kind: dfp, hidden: [64, 32]}, steps: 5000,
		objective: {seek: [fall], margin: stairs_gap}, phases: [{}, {steps: 1000}, {steps: 1000, objective: {seek: [crash], margin: obstacle_gap}}]}`)
	before, after := summary.Phases[1], summary.Phases[2]
	if crashes := before.Failures - before.Sought; after.Sought < 3*max(crashes, 10) {
		t.Errorf("it caused %d crashes while it sought falls, and then %d", crashes, after.Sought)
	}
	if c, err := cases.Read(summary.RiskiestCase); err != nil || c.System["controller"] != "early" {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestAPriceMakesTestersSpendLess(t *testing.T) {
	long(t)
	for _, tester := range []string{"qtable", "dqn", "dfp"} {
		config := "{system: {kind: process, command: [ladder]}, steps: 1500, tester: {kind: " + tester + ", exploration: {steps: 500}}, objective: {costs: {down: 0}"
		if free, dear := trainPhases(t, config+"}}"), trainPhases(t, config+", price: 5}}"); dear.Failures*3 >= free.Failures {
			t.Errorf("%s climbs to the top %d times for free and %d times at a price", tester, free.Failures, dear.Failures)
		}
	}
}

func TestAnOperationGoesOnFromTheControllerAsItIs(t *testing.T) {
	// Its first steps only gather experience.
	summary := trainPhases(t, `{system: vacuum, tester: random, steps: 2, phases: [{}, {operation: 900}]}`)
	before, after := summary.Phases[0], summary.Phases[1]
	if before.SystemVersion != after.SystemVersion || after.Operation.Reward < 0.8*float64(after.Operation.Episodes) {
		t.Errorf("%+v became %+v", before, after)
	}
}
