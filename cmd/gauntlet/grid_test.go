package main

import (
	"os"
	"path/filepath"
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

func TestOneNumberIsARange(t *testing.T) {
	var written []string
	for _, plants := range []string{"12", "[12, 12]"} {
		out := t.TempDir()
		summaryOf(t, "train", "grid", "--set", "system.plants="+plants, "--set", "tester=random", "--steps", 10, "--out", out)
		config, err := os.ReadFile(filepath.Join(out, "config.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		written = append(written, string(config))
	}
	if written[0] != written[1] {
		t.Errorf("one number gave\n%s\nand the range\n%s", written[0], written[1])
	}
}
