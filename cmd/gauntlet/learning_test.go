package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/checkpoints"
	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func TestThreadsDoNotChangeAWideNetwork(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, "{system: vacuum, tester: {kind: dfp, hidden: [512, 512], batch: 512, warmup: 20}, steps: 40}")
	one, two := summaryOf(t, "train", config, "--out", t.TempDir(), "--threads", 1), summaryOf(t, "train", config, "--out", t.TempDir(), "--threads", 2)
	if one.Updates == 0 || one.WeightsSHA256 != two.WeightsSHA256 {
		t.Errorf("after %d updates the weights are %s and %s", one.Updates, one.WeightsSHA256, two.WeightsSHA256)
	}
}

func TestLongRunsKeepTheStepsOfTheirCases(t *testing.T) {
	peertest.Python(t)
	t.Parallel()
	dir := t.TempDir()
	summaryOf(t, "train", "vacuum", "--set", "tester=random", "--steps", 50_000, "--set", "keep.steps_megabytes=1", "--out", dir)
	var rows int
	if _, err := fmt.Sscan(string(peertest.RunPython(t, "testdata/read_run.py", dir)), &rows); err != nil || rows < 3000 || rows > 8000 {
		t.Errorf("a megabyte holds %d steps: %v", rows, err)
	}
}

func TestDeepQBalancesCartPole(t *testing.T) {
	long(t)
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
	long(t)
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
	long(t)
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
	long(t)
	for _, name := range []string{"early", "late"} {
		job, err := setup.Load("vacuum", setup.Override{Key: "system.controller", Value: name})
		if err != nil {
			t.Fatal(err)
		}
		if optimum, err := models.Solve(t.Context(), job); err != nil || optimum.MarksReached < 0.9 || optimum.DistinctFailures == 0 {
			t.Errorf("%s: %+v, %v", name, optimum, err)
		}
	}
}

func TestTheShippedControllersAreWhatTheirCommandMakes(t *testing.T) {
	long(t)
	dir := t.TempDir()
	if summaryOf(t, "train", "vacuum-driving", "--steps", 500_000, "--out", dir).Kernel == "portable" {
		t.Skip("the portable kernel rounds otherwise")
	}
	isShipped := func(name string) {
		if shipped, _ := checkpoints.Files.ReadFile(name); textOf(t, filepath.Join(dir, "policy.safetensors")) != string(shipped) {
			t.Errorf("%s is not what its command makes", name)
		}
	}
	isShipped("vacuum-early.safetensors")
	summaryOf(t, "train", "--resume", dir, "--steps", 1_000_000)
	isShipped("vacuum-late.safetensors")
}

func TestAutoExposesTheDroppedLoadInHalfOfRandomsSteps(t *testing.T) {
	long(t)
	steps := map[string]int64{}
	for _, tester := range []string{"auto", "random"} {
		for seed := 1; seed <= 10; seed++ {
			s := summaryOf(t, "train", "courier", "--set", "tester="+tester, "--seed", seed, "--steps", 1_000_000, "--stop-at-failure", "--out", t.TempDir())
			if s.FirstFailureStep == nil {
				t.Fatalf("%s found nothing with seed %d", tester, seed)
			}
			steps[tester] += *s.FirstFailureStep
			t.Log(tester, seed, *s.FirstFailureStep)
		}
	}
	if 2*steps["auto"] > steps["random"] {
		t.Errorf("steps to the first failure, over ten seeds: %v", steps)
	}
}
