package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var store = flag.String("store", "", "add testdata/stored/NAME.zip, with what this build stores")

const storedSteps = 260

// storedRuns has each kind of checkpoint and policy.
var storedRuns = map[string]string{
	"auto-stepwise":  "{system: vacuum, tester: {kind: auto, model: {hidden: [4]}}}",
	"auto-smooth":    "{system: {kind: news, bugs: [F1]}, tester: {kind: auto, model: {hidden: [4]}}}",
	"auto-hunter":    "{system: vacuum, tester: {kind: auto, thrift_after: 100, model: {hidden: [4]}}}",
	"auto-falsifier": "{system: cars, requirements: [{name: near, formula: 'G[0,100] y5 - y4 <= 40'}], tester: {kind: auto, model: {hidden: [4]}}}",
	"starts":         "{system: vacuum, start: {choose: [robot_x, robot_y]}, randomize: {slip: 0.1}, tester: fuzzer}",
	"scenario":       "{system: {kind: scenario, model: courier, fault: hasty}, tester: random}",
	"random":         "{system: {kind: pills, bugs: [P2]}, tester: random}",
	"profile":        "{system: grid, tester: profile}",
	"fuzzer":         "{system: {kind: vacuum, obstacle: [4, 5]}, tester: fuzzer}",
	"qtable":         "{system: vacuum, tester: qtable}",
	"dqn":            "{system: vacuum, tester: {kind: dqn, hidden: [4], buffer: 500}}",
	"ppo":            "{system: vacuum, tester: {kind: ppo, hidden: [4]}}",
	"cem":            "{system: cell, tester: cem}",
	"mcts":           "{system: cell, tester: mcts}",
	"depth-first":    "{system: {kind: cell, bugs: [F6]}, tester: depth-first}",
	"boundary":       "{system: {kind: cell, bugs: [F6]}, tester: boundary}",
	"dfp":            "{system: vacuum, tester: {kind: dfp, hidden: [4]}}",
}

// An archive is never made again: it stands for what users of its release have stored.
func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	folder, _ := filepath.Abs(filepath.Join("testdata", "stored"))
	if *store != "" {
		storeRuns(t, filepath.Join(folder, *store+".zip"))
	}
	archives, _ := filepath.Glob(filepath.Join(folder, "*.zip"))
	if len(archives) == 0 {
		t.Fatal("there are no archives")
	}
	for _, path := range archives {
		archive, err := zip.OpenReader(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Chdir(t.TempDir())
		if err := errors.Join(os.CopyFS(".", archive), archive.Close()); err != nil {
			t.Fatal(err)
		}
		openStored(t)
		if filepath.Base(path) != "0.1.0.zip" {
			openStoredSuites(t)
		}
	}
}

func openStored(t *testing.T) {
	cases, _ := filepath.Glob(filepath.Join("*", "failures", "*.json"))
	for _, path := range cases {
		if code := execute(t.Context(), []string{"gauntlet", "replay", path}, io.Discard, t.Output()); code != exitSystemFailed {
			t.Errorf("replaying %s exits with %d", path, code)
		}
	}
	runs, _ := filepath.Glob(filepath.Join("*", "checkpoint"))
	for _, checkpoint := range runs {
		dir := filepath.Dir(checkpoint)
		summaryOf(t, "report", dir)
		summaryOf(t, "eval", dir, "--episodes", 1)
		if resumed := summaryOf(t, "train", "--resume", dir, "--steps", storedSteps+20); resumed.Steps != storedSteps+20 {
			t.Errorf("%s resumed to %d steps", dir, resumed.Steps)
		}
	}
	summaryOf(t, "train", "grid", "--set", "system.influence=mock.safetensors", "--steps", 20)
	resultOf[map[string]any](t, "compare", "--resume", "comparison", "--seeds", 3)
	if len(cases) == 0 || len(runs) == 0 {
		t.Errorf("there are %d cases in %d runs", len(cases), len(runs))
	}
}

// openStoredSuites opens suites, the learned distance and the journal of a killed execution.
func openStoredSuites(t *testing.T) {
	if code := execute(t.Context(), []string{"gauntlet", "suite", "run", "built"}, io.Discard, t.Output()); code != exitSystemFailed {
		t.Errorf("the stored suite exits with %d", code)
	}
	resultOf[map[string]any](t, "suite", "score", "reduced")
	resultOf[map[string]any](t, "model", "distance", "score", "distance.safetensors", "--on", "vacuum", "--pairs", 10)
	for _, dir := range []string{"built", "reduced", "real"} {
		resultOf[map[string]any](t, "report", dir)
	}
	if summary, _ := os.ReadFile(filepath.Join("real", "summary.json")); !bytes.Contains(summary, []byte(`"killed"`)) {
		t.Errorf("the journal gave %s", summary)
	}
}

func storeSuites(t *testing.T) {
	walks, script := filepath.Join(t.TempDir(), "walks"), filepath.Join(t.TempDir(), "case.json")
	resultOf[map[string]any](t, "suite", "build", "scenario", "--out", "built")
	resultOf[map[string]any](t, "suite", "walks", "cell", "--set", "system.bugs=[]", "--count", 5, "--out", walks)
	resultOf[map[string]any](t, "suite", "reduce", walks, "--size", 2, "--out", "reduced")
	resultOf[map[string]any](t, "model", "distance", "learn", "vacuum", "--steps", 500, "--updates", 5, "--out", "distance.safetensors")
	if err := os.WriteFile(script, []byte(`{"version":1,"seed":1,"failure":"fall","actions":[[1],[1]]}`), 0o666); err != nil {
		t.Fatal(err)
	}
	resultOf[map[string]any](t, "execute", script, "--on", writeConfig(t, "{system: {kind: process, command: [rover]}, safety: {}}"), "--arm", "--out", "real")
	// A killed run's summary still says that it is running.
	path := filepath.Join("real", "summary.json")
	summary, err := os.ReadFile(path)
	summary = regexp.MustCompile(`"status": "\w+"`).ReplaceAll(summary, []byte(`"status": "running"`))
	if err := errors.Join(err, os.WriteFile(path, summary, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func storeRuns(t *testing.T, path string) {
	t.Chdir(t.TempDir())
	logs := filepath.Join(t.TempDir(), "logs.arrow")
	resultOf[map[string]any](t, "model", "plant-logs", "--steps", 500, "--out", logs)
	resultOf[map[string]any](t, "model", "influence", logs, "--updates", 10, "--out", "mock.safetensors")
	for name, config := range storedRuns {
		summaryOf(t, "train", writeConfig(t, config), "--steps", storedSteps, "--out", name)
	}
	resultOf[map[string]any](t, "compare", "vacuum", "--testers", "random", "--seeds", 2, "--steps", storedSteps, "--out", "comparison")
	storeSuites(t)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(file)
	if err := errors.Join(archive.AddFS(os.DirFS(".")), archive.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
}
