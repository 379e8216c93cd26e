package main

import (
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/models"
)

func TestNoTesterBreaksTheCleanProductionLines(t *testing.T) {
	for _, tester := range catalog.Testers {
		for preset, mechanism := range map[string]string{"cell": "central", "pills": "coalition"} {
			summary := summaryOf(t, "train", preset, "--set", "system.bugs=[]", "--set", "system.mechanism="+mechanism,
				"--set", "tester="+tester.Name, "--steps", 200, "--out", t.TempDir())
			if summary.Failures != 0 || summary.Steps == 0 {
				t.Errorf("%s against %s: %+v", tester.Name, preset, summary)
			}
		}
	}
}

func TestARatingNamesTheDefectsThatAreOn(t *testing.T) {
	for bugs, want := range map[string][]string{"[F6]": {"F6", "lost-request r0"}, "[]": {"lost-request r0"}} {
		rated := resultOf[models.Performance](t, "model", "performance", "cell", "--runs", 1, "--steps", 10,
			"--set", "system.bugs="+bugs, "--set", "system.mutants=[lost-request r0]")
		if !slices.Equal(rated.Defects, want) {
			t.Errorf("got %q, want %q", rated.Defects, want)
		}
	}
}
