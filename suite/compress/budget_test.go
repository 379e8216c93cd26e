package compress

import (
	"errors"
	"slices"
	"testing"
)

func TestAStepBudgetIsKeptAndUsed(t *testing.T) {
	s := must(prepare(t, original(20, 90, 90, 90), original(80, 10, 10), original(30, 10), original(70, 90)))
	for _, method := range []string{Cover, Farthest, Random} {
		for steps := 1; steps <= 7; steps++ {
			r, total := must(s.Within(t.Context(), method, 9, steps)), 0
			for _, in := range s.inputs {
				if slices.ContainsFunc(r.Kept, func(k Kept) bool { return k.Case == in.Case }) {
					total += len(in.Actions)
				}
			}
			if total != r.Steps || total > steps || total == 0 || steps == 7 && len(r.Kept) != 4 {
				t.Errorf("%s within %d steps: %d cases with %d steps, reported as %d", method, steps, len(r.Kept), total, r.Steps)
			}
		}
	}
	if _, err := must(prepare(t, original(80, 10, 10))).Within(t.Context(), Cover, 1, 1); !errors.Is(err, ErrTooFewSteps) {
		t.Errorf("a budget below the shortest case gave %v", err)
	}
}

func TestGeneratedCasesNameTheirFields(t *testing.T) {
	for _, kept := range must(must(prepare(t, besideThePit(8, 1)...)).Compress(t.Context(), Pivot, 2)).Kept {
		if kept.Case.Fields == nil {
			t.Errorf("%s has no fields", kept.File)
		}
	}
}
