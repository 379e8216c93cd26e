package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The testers between them use masks, features, margins, boxes, faults, labels and snapshots.
func TestTrainingThroughServeEqualsTheBuiltInGame(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ system, tester string }{
		{"vacuum", "auto"}, {"vacuum", "dqn"}, {"cell", "mcts"}, {"cell", "fuzzer"}, {"news", "random"}, {"grid", "random"},
	} {
		t.Run(c.system+" "+c.tester, func(t *testing.T) {
			t.Parallel()
			train := func(system string) (any, string) {
				config := writeConfig(t, fmt.Sprintf("system: {%s, lanes: 2}\ntester: {kind: %s}\nsteps: %d\n", system, c.tester, budget(150, 600)))
				summary := summaryOf(t, "train", config, "--out", filepath.Join(t.TempDir(), "run"))
				return summary.Tally, summary.WeightsSHA256
			}
			served := writeConfig(t, "system: {kind: "+c.system+"}")
			want, wantWeights := train("kind: " + c.system)
			got, weights := train(fmt.Sprintf("kind: process, command: [gauntlet, serve, %q]", served))
			if diff := cmp.Diff(want, got); diff != "" || weights != wantWeights {
				t.Errorf("the weights are %s and %s, and the counts differ by %s", wantWeights, weights, diff)
			}
		})
	}
}
