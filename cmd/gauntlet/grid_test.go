package main

import (
	"testing"

	"github.com/gauntlet/gauntlet/internal/catalog"
)

func TestNoTesterBreaksTheCleanGrid(t *testing.T) {
	for _, tester := range catalog.Testers {
		if tester.Name == "boundary" {
			// It searches sets of faults, and the grid has none.
			continue
		}
		for _, mechanism := range []string{"spada", "psopp"} {
			summary := summaryOf(t, "train", "grid", "--set", "system.bugs=[]", "--set", "system.mechanism="+mechanism, "--set", "system.horizon=20",
				"--set", "tester="+tester.Name, "--steps", 300, "--out", t.TempDir())
			if summary.Failures != 0 || summary.Steps == 0 {
				t.Errorf("%s against %s: %+v", tester.Name, mechanism, summary)
			}
		}
	}
}
