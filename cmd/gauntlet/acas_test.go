package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPursuitFailsACASXuFarMoreThanRandomTurns(t *testing.T) {
	folder := os.Getenv("GAUNTLET_REFERENCE_DATA")
	if folder == "" {
		t.Skip("GAUNTLET_REFERENCE_DATA is not set")
	}
	for nominal, bounds := range map[string][2]int64{"uniform": {0, 8}, "pursuit": {70, 170}} {
		summary := summaryOf(t, "train", "../../bench/acas.yaml", "--set", "system.networks="+filepath.Join(folder, "acas-xu"),
			"--set", "tester=profile", "--set", "system.nominal="+nominal, "--steps", 200_000, "--out", t.TempDir())
		if summary.Failures < bounds[0] || summary.Failures > bounds[1] {
			t.Errorf("%s: %d failures", nominal, summary.Failures)
		}
	}
}
