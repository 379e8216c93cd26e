package main

import (
	"testing"

	"github.com/gauntlet/gauntlet/internal/catalog"
)

func TestNoTesterBreaksTheCleanNewsService(t *testing.T) {
	for _, tester := range catalog.Testers {
		summary := summaryOf(t, "train", "news", "--set", "system.bugs=[]", "--set", "tester="+tester.Name, "--steps", 500, "--out", t.TempDir())
		if summary.Failures != 0 || summary.Steps == 0 {
			t.Errorf("%s: %+v", tester.Name, summary)
		}
	}
}
