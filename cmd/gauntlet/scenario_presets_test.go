package main

import "testing"

func TestScenarioPresetsFindFailures(t *testing.T) {
	for _, preset := range []string{"drone", "cinderella", "cluster"} {
		if found := summaryOf(t, "train", preset, "--set", "stop_at_failure=true", "--out", t.TempDir()); found.Failures == 0 {
			t.Errorf("%s found nothing in %d steps", preset, found.Steps)
		}
	}
}
