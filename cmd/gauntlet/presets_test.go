package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// soleTester names the one tester of a preset that is much like another.
func soleTester(name, summary string) string {
	switch {
	case strings.HasPrefix(summary, "For compare") && name != "thesis-h3": // which has every kind of change between phases
		return "qtable"
	case name == "vacuum-wide": // which has more lanes than some searches take
		return "random"
	case strings.HasPrefix(name, "cars-") && name != "cars-cc4": // which differ only in their formulas
		return "fuzzer"
	}
	return ""
}

func TestEveryTesterPlaysEveryPreset(t *testing.T) {
	t.Parallel()
	// The brief form takes every fifth pair, which still has each preset and each tester.
	stride, steps := budget(5, 1), budget(120, 300)
	for i, preset := range configs.Presets() {
		for j, tester := range catalog.Testers {
			if sole := soleTester(preset.Name, preset.Summary); sole != tester.Name && (sole != "" || (i+j)%stride != 0) {
				continue
			}
			t.Run(preset.Name+"/"+tester.Name, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if refusesSearch(t, preset.Name, tester.Name) {
					return
				}
				trained := summaryOf(t, append(briefOperations(t, preset.Name), "--set", "tester="+tester.Name, "--steps", steps, "--out", dir)...)
				if judged := summaryOf(t, "eval", dir, "--episodes", 2); trained.Steps != int64(steps) || judged.Episodes != 2 || judged.WeightsSHA256 != trained.WeightsSHA256 {
					t.Errorf("trained %+v, judged %+v", trained, judged)
				}
			})
		}
	}
}

// refusesSearch reports whether a systematic search is refused, as it must be for want of faults or of finite actions.
func refusesSearch(t *testing.T, preset, tester string) bool {
	if tester != "boundary" && tester != "depth-first" {
		return false
	}
	var stderr strings.Builder
	code := execute(t.Context(), []string{"gauntlet", "check", preset, "--steps", "10", "--set", "tester=" + tester}, t.Output(), &stderr)
	return code == exitBadInput && (strings.Contains(stderr.String(), "declares none") || strings.Contains(stderr.String(), "cannot be enumerated"))
}

// briefOperations returns the command that trains a preset with its operations cut short.
func briefOperations(t *testing.T, preset string) []any {
	job, err := setup.Load(preset)
	if err != nil {
		t.Fatal(err)
	}
	command := []any{"train", preset}
	for i, phase := range job.Phases {
		command = append(command, "--set", fmt.Sprintf("phases.%d.operation=%d", i, min(phase.Operation, 100)))
	}
	return command
}

func TestNoTesterBreaksASystemWithoutBugs(t *testing.T) {
	t.Parallel()
	for _, system := range []string{
		"kind: cell, mechanism: central", "kind: pills, mechanism: coalition", "kind: news",
		"kind: grid, mechanism: spada, horizon: 20", "kind: grid, mechanism: psopp, horizon: 20",
	} {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			config := writeConfig(t, "system: {bugs: [], "+system+"}")
			for _, tester := range catalog.Testers {
				// That search is through sets of faults, and the grid has none.
				if tester.Name == "boundary" && strings.Contains(system, "grid") {
					continue
				}
				if s := summaryOf(t, "train", config, "--set", "tester="+tester.Name, "--steps", budget(40, 300), "--out", t.TempDir()); s.Failures != 0 || s.Steps == 0 {
					t.Errorf("%s: %+v", tester.Name, s)
				}
			}
		})
	}
}

func TestScenarioPresetsFindFailures(t *testing.T) {
	t.Parallel()
	for _, preset := range []string{"drone", "cinderella", "cluster"} {
		if found := summaryOf(t, "train", preset, "--stop-at-failure", "--out", t.TempDir()); found.Failures == 0 {
			t.Errorf("%s found nothing in %d steps", preset, found.Steps)
		}
	}
}

func TestARatingNamesTheDefectsThatAreOn(t *testing.T) {
	for bugs, want := range map[string][]string{"[F6]": {"F6", "lost-request r0"}, "[]": {"lost-request r0"}} {
		rated := resultOf[struct{ Defects []string }](t, "model", "performance", "cell", "--runs", 1, "--steps", 10,
			"--set", "system.bugs="+bugs, "--set", "system.mutants=[lost-request r0]")
		if !slices.Equal(rated.Defects, want) {
			t.Errorf("got %q, want %q", rated.Defects, want)
		}
	}
}

func TestOneNumberIsARange(t *testing.T) {
	written := func(plants string) string {
		out := summaryOf(t, "train", "grid", "--set", "system.plants="+plants, "--set", "tester=random", "--steps", 10, "--out", t.TempDir()).Out
		return textOf(t, filepath.Join(out, "config.yaml"))
	}
	if number, pair := written("12"), written("[12, 12]"); number != pair {
		t.Errorf("one number gave\n%s\nand the range\n%s", number, pair)
	}
}

func TestPursuitFailsACASXuFarMoreThanRandomTurns(t *testing.T) {
	networks := peertest.ReferenceData(t, "acas-xu")
	t.Parallel()
	for nominal, bounds := range map[string][2]int64{"uniform": {0, 8}, "pursuit": {70, 170}} {
		summary := summaryOf(t, "train", "../../bench/acas.yaml", "--set", "system.networks="+networks,
			"--set", "tester=profile", "--set", "system.nominal="+nominal, "--steps", 200_000, "--out", t.TempDir())
		if summary.Failures < bounds[0] || summary.Failures > bounds[1] {
			t.Errorf("%s: %d failures", nominal, summary.Failures)
		}
	}
}
