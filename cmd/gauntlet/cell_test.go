package main

import (
	"testing"

	"github.com/gauntlet/gauntlet/internal/catalog"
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
