package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/checkpoints"
	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/models"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func TestEveryTesterPlaysEveryPreset(t *testing.T) {
	for _, preset := range configs.Presets() {
		for _, tester := range catalog.Testers {
			// One of the studies, with every kind of change between phases, stands for the others.
			if strings.HasPrefix(preset.Summary, "For compare") && preset.Name != "thesis-h3" && tester.Name != "dfp" {
				continue
			}
			// This is the vacuum again, with more lanes than some searches take.
			if preset.Name == "vacuum-wide" && tester.Name != "dfp" {
				continue
			}
			// These differ from cars-cc4 only in their formulas.
			if strings.HasPrefix(preset.Name, "cars-") && preset.Name != "cars-cc4" && tester.Name != "fuzzer" {
				continue
			}
			t.Run(preset.Name+"/"+tester.Name, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if refusesSearch(t, preset.Name, tester.Name) {
					return
				}
				trained := summaryOf(t, append(briefOperations(t, preset.Name), "--set", "tester="+tester.Name, "--steps", 300, "--out", dir)...)
				if judged := summaryOf(t, "eval", dir, "--episodes", 3); trained.Steps != 300 || judged.Episodes != 3 || judged.WeightsSHA256 != trained.WeightsSHA256 {
					t.Errorf("trained %+v, judged %+v", trained, judged)
				}
			})
		}
	}
}

// refusesSearch reports whether a systematic search is refused, as it must be for want of faults or of finite actions.
func refusesSearch(t *testing.T, preset, tester string) bool {
	if tester != "boundary" && tester != "depth-first" {
		return false
	}
	var stderr strings.Builder
	code := execute(t.Context(), []string{"gauntlet", "check", preset, "--steps", "10", "--set", "tester=" + tester}, t.Output(), &stderr)
	return code == exitBadInput && (strings.Contains(stderr.String(), "declares none") || strings.Contains(stderr.String(), "cannot be enumerated"))
}

// briefOperations returns the command that trains a preset with its operations cut short.
func briefOperations(t *testing.T, preset string) []any {
	job, err := setup.Load(preset)
	if err != nil {
		t.Fatal(err)
	}
	command := []any{"train", preset}
	for i, phase := range job.Phases {
		command = append(command, "--set", fmt.Sprintf("phases.%d.operation=%d", i, min(phase.Operation, 100)))
	}
	return command
}

func TestThreadsDoNotChangeAWideNetwork(t *testing.T) {
	config := writeConfig(t, "{system: vacuum, tester: {kind: dfp, hidden: [512, 512], batch: 512}, steps: 100}")
	one, two := summaryOf(t, "train", config, "--out", t.TempDir(), "--threads", 1), summaryOf(t, "train", config, "--out", t.TempDir(), "--threads", 2)
	if one.Updates == 0 || one.WeightsSHA256 != two.WeightsSHA256 {
		t.Errorf("after %d updates the weights are %s and %s", one.Updates, one.WeightsSHA256, two.WeightsSHA256)
	}
}

func TestLongRunsKeepTheStepsOfTheirCases(t *testing.T) {
	dir := t.TempDir()
	summaryOf(t, "train", "vacuum", "--set", "tester=random", "--steps", 50_000, "--set", "keep.steps_megabytes=1", "--out", dir)
	var rows int
	if _, err := fmt.Sscan(string(peertest.RunPython(t, "testdata/read_run.py", dir)), &rows); err != nil || rows < 3000 || rows > 8000 {
		t.Errorf("a megabyte holds %d steps: %v", rows, err)
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains in earnest")
	}
}

func TestDeepQBalancesCartPole(t *testing.T) {
	skipIfShort(t)
	solved := 0
	for seed := 1; seed <= 5; seed++ {
		dir := t.TempDir()
		summaryOf(t, "train", "cartpole", "--seed", seed, "--out", dir)
		score := *summaryOf(t, "eval", dir).MeanReward
		if t.Logf("seed %d scores %v", seed, score); score >= 475 {
			solved++
		}
	}
	if solved < 4 {
		t.Errorf("only %d of 5 seeds score 475", solved)
	}
}

func TestTheThesisTesterFindsTwiceRandomsFailures(t *testing.T) {
	skipIfShort(t)
	var dfp, random int64
	for seed := 1; seed <= 10; seed++ {
		dfp += summaryOf(t, "train", "vacuum-thesis", "--seed", seed, "--out", t.TempDir()).Failures
		random += summaryOf(t, "train", "vacuum", "--set", "tester=random", "--seed", seed, "--out", t.TempDir()).Failures
	}
	if random < 30 || random > 150 || dfp < 2*random {
		t.Errorf("over 10 seeds, dfp finds %d failures and random %d", dfp, random)
	}
}

func TestTheExamplesAreBrokenWhereRandomFails(t *testing.T) {
	skipIfShort(t)
	python := fmt.Sprintf("system.command.0=%q", peertest.Python(t))
	for name, example := range map[string]string{"cartpole": "cartpole", "pretrained": "cartpole", "thermostat": "thermostat"} {
		t.Run(name, func(t *testing.T) {
			train := []any{"train", filepath.Join(peertest.Root(), "python", "examples", example, "gauntlet.yaml"), "--set", python}
			if name == "pretrained" {
				controller := peertest.ReferenceData(t, "cartpole/ppo_cartpole.onnx")
				train = append(train, "--set", "system.command.4=--controller", "--set", fmt.Sprintf("system.command.5=%q", controller))
			}
			dir := t.TempDir()
			summaryOf(t, append(train, "--out", dir)...)
			random := summaryOf(t, append(train, "--out", t.TempDir(), "--set", "tester=random")...)
			if judged := summaryOf(t, "eval", dir); judged.FailureRate < 0.8 || random.Failures > 0 {
				t.Errorf("the policy fails %v of episodes, and random play %d", judged.FailureRate, random.Failures)
			}
		})
	}
}

func TestTheShippedControllersAreAsDescribed(t *testing.T) {
	for name, steps := range map[string]int{"early": 500_000, "late": 1_000_000} {
		job, err := setup.Load("vacuum", setup.Override{Key: "system.controller", Value: name})
		if err != nil {
			t.Fatal(err)
		}
		if optimum, err := models.Solve(t.Context(), job); err != nil || optimum.MarksReached < 0.9 || optimum.DistinctFailures == 0 {
			t.Errorf("%s: %+v, %v", name, optimum, err)
		}
		skipIfShort(t)
		dir := t.TempDir()
		if summaryOf(t, "train", "vacuum-driving", "--steps", steps, "--out", dir).Kernel == "portable" {
			t.Skip("the portable kernel rounds otherwise")
		}
		shipped, _ := checkpoints.Files.ReadFile("vacuum-" + name + ".safetensors")
		if made, err := os.ReadFile(filepath.Join(dir, "policy.safetensors")); err != nil || !bytes.Equal(made, shipped) {
			t.Errorf("%s is not what its command makes: %v", name, err)
		}
	}
}
