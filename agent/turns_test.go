package agent

import (
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestOneLuckyFailureDoesNotSoonCostAMarginItsShare(t *testing.T) {
	turns := &Turns{Margins: []marginRecord{{Kinds: []int{0}}}, Followed: 1}
	shareAfter := func(steps int) float64 {
		for range steps {
			turns.Observe(&Step{To: &env.State{}})
		}
		return turns.share(&turns.Margins[0])
	}
	turns.Observe(&Step{To: &env.State{Failures: []env.Failure{{Signature: "first"}}}, New: []bool{true}})
	if soon, late := shareAfter(1500), shareAfter(1500); soon != 1 || late != lesserShare {
		t.Errorf("its share is %v, and later %v", soon, late)
	}
}
