package scenario_test

import (
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/env/scenario"
)

func TestCourierConforms(t *testing.T) {
	for _, aim := range []string{"model", "coverage"} {
		open := func(lanes int) (env.Game, error) {
			return scenario.New(scenario.Config{Model: "courier", Fault: "resume", Aim: aim}, lanes)
		}
		envtest.Conform(t, open)
		envtest.NoAllocation(t, open)
	}
}
