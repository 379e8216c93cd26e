package main

import "testing"

func TestAutoExposesTheDroppedLoadInHalfOfRandomsSteps(t *testing.T) {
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
