//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

func TestTensorBoardShowsTheMetrics(t *testing.T) {
	peertest.Python(t)
	t.Parallel()
	root := t.TempDir()
	config := writeConfig(t, "{system: vacuum, tester: {kind: dqn, hidden: [32]}, steps: 4010, metrics_every: 20, checkpoint: {every_steps: 700}}")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		if trainThrough(t, config, filepath.Join(root, signal.String()), signal) == 0 {
			t.Fatal("the run was never stopped")
		}
	}
	compared, late := filepath.Join(root, "compared"), filepath.Join(root, "late")
	comparisonOf(t, compared, config, "--out", compared, "--seeds", "2", "--steps", "300")

	// A run that had no event files gets all its points when it is resumed with them.
	summaryOf(t, "train", config, "--out", late, "--steps", 350, "--set", "tensorboard=false")
	if _, err := os.Stat(filepath.Join(late, "tensorboard")); err == nil {
		t.Error("there are event files")
	}
	summaryOf(t, "train", "--resume", late, "--set", "tensorboard=true")

	// Going on takes back the point at step 350, also from a TensorBoard that has read it.
	var runs, points int
	out := peertest.RunPython(t, "testdata/read_board.py", root, "gauntlet", "train", "--resume", late, "--steps", "500")
	if _, err := fmt.Sscan(string(out), &runs, &points); err != nil || runs != 7 || points < 3000 {
		t.Errorf("TensorBoard read these runs and points: %s", out)
	}
}
