//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

var interruptible = map[string]string{
	"vacuum":  "{system: {kind: vacuum, lanes: 3}, tester: {kind: dfp, hidden: [32]}, steps: 4500, checkpoint: {every_steps: 500}}",
	"outside": "{system: {kind: process, command: [ladder], lanes: 2}, tester: {kind: dqn, hidden: [16]}, steps: 1500, checkpoint: {every_steps: 250}}",
	"auto":    "{system: {kind: cell, bugs: [F5], lanes: 2}, tester: {kind: auto, model: {hidden: [16], updates: 1}}, steps: 500, checkpoint: {every_steps: 100}}",
	"phases": `{system: {kind: vacuum, lanes: 2, obstacle: [4, 5]}, tester: {kind: dfp, hidden: [32]}, steps: 4000, checkpoint: {every_steps: 700},
		phases: [{}, {operation: 5000, on_failures: 0.5}, {objective: {seek: [crash]}}, {operation: 3000, tester: fresh}]}`,
	"learning": `{system: {kind: process, command: [ladder, -learns], lanes: 2}, tester: {kind: dqn, hidden: [16]}, objective: {costs: {down: 0}, budget: 10}, steps: 1200,
		checkpoint: {every_steps: 130}, phases: [{}, {operation: 500, on_failures: 0.1, repeat: 2}]}`,
}

// trainThrough sends a signal at a random moment of each sitting, until one finishes
// the run. It returns how many did not.
func trainThrough(t *testing.T, config, dir string, signal syscall.Signal) (stops int) {
	return runThrough(t, "train", "config.yaml", config, dir, signal)
}

// runThrough does so for any command, which can be resumed once it has written firstFile.
func runThrough(t *testing.T, name, firstFile, config, dir string, signal syscall.Signal) (stops int) {
	random := env.NewRandom(1, "moments")
	for patience := 20 * time.Millisecond; ; patience += patience / 4 {
		args := []string{name, config, "--out", dir}
		if has(firstFile)(dir) {
			args = []string{name, "--resume", dir}
		}
		command := start(t, "", args...)
		command.stopWhen(signal, after(time.Duration(random.Int64N(int64(patience)))))
		switch code := command.ProcessState.ExitCode(); {
		case code == exitDone:
			return stops
		case code > 0 && (code != exitNoVerdict || !strings.Contains(command.stderr.String(), "terminated signal")):
			t.Fatalf("%v: %s", command.ProcessState, &command.stderr)
		}
		stops++
	}
}

func TestAKilledRunResumesToTheSameFiles(t *testing.T) {
	t.Parallel()
	for name, text := range interruptible {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(text, "phases:") {
				peertest.Long(t)
			}
			t.Parallel()
			config, whole, killed := writeConfig(t, text), t.TempDir(), t.TempDir()
			want := summaryOf(t, "train", config, "--out", whole)
			if stops := trainThrough(t, config, killed, syscall.SIGKILL); stops == 0 || want.Failures == 0 {
				t.Fatalf("%d kills and %d failures show nothing", stops, want.Failures)
			}
			sameFiles(t, "after the kills", contents(t, killed), contents(t, whole))
			got := summaryOf(t, "train", "--resume", killed)
			if diff := cmp.Diff(want.Tally, got.Tally) + cmp.Diff(want.Phases, got.Phases); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnInterruptedRunResumesToTheSameRowsInPyarrow(t *testing.T) {
	peertest.Python(t)
	t.Parallel()
	for name, text := range interruptible {
		t.Run(name, func(t *testing.T) {
			config, whole, interrupted := writeConfig(t, text), t.TempDir(), t.TempDir()
			summaryOf(t, "train", config, "--out", whole)
			if trainThrough(t, config, interrupted, syscall.SIGTERM) == 0 {
				t.Fatal("the run was never interrupted")
			}
			want, got, _ := strings.Cut(string(peertest.RunPython(t, "testdata/read_run.py", whole, interrupted)), "\n")
			if got != want+"\n" || contents(t, whole)["policy.safetensors"] != contents(t, interrupted)["policy.safetensors"] {
				t.Errorf("the policy or the rows differ: got %s, want %s", got, want)
			}
		})
	}
}

func TestCtrlCSavesAndTheFolderIsLockedUntilThen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	command := exec.CommandContext(t.Context(), "gauntlet", "train", "vacuum", "--steps", "1e9", "--out", dir, "--set", "checkpoint.every_steps=300")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(dir, "summary.json")); err == nil {
			break
		}
	}
	if out, _ := exec.Command("gauntlet", "train", "--resume", dir).CombinedOutput(); !strings.Contains(string(out), "in use by another run") {
		t.Errorf("a second run said %q", out)
	}
	err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait())
	summary, _ := os.ReadFile(filepath.Join(dir, "summary.json"))
	if command.ProcessState.ExitCode() != exitNoVerdict || !strings.Contains(string(summary), `"status": "interrupted"`) {
		t.Errorf("%v: %s", err, summary)
	}
}

func TestAStoppedComparisonResumesToTheSameResult(t *testing.T) {
	long(t)
	config := writeConfig(t, `{system: vacuum, tester: qtable, steps: 2500, checkpoint: {every_steps: 1000},
  compare: {seeds: 2, against: {system.controller: late}}}`)
	whole := t.TempDir()
	want := comparisonOf(t, whole, config, "--out", whole, "--jobs", "1")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		dir := t.TempDir()
		if stops := runThrough(t, "compare", "plan.json", config, dir, signal); stops == 0 || len(want.Changes[0].Failures) == 0 {
			t.Fatalf("%d stops and %d failures show nothing", stops, len(want.Changes[0].Failures))
		}
		if diff := cmp.Diff(want, comparisonOf(t, dir, "--resume", dir), butTimeAndPlace); diff != "" {
			t.Errorf("%v: %s", signal, diff)
		}
	}
}
