package env_test

import (
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
)

func TestOnlyFieldsThatFloat32LosesAreBlurred(t *testing.T) {
	spec := &env.Spec{Observation: []env.Field{{Name: "fixed"}, {Name: "rounded"}, {Name: "far"}}, Measurements: []env.Field{{Name: "time"}}}
	var extent env.Extent
	for _, step := range []float64{0, 60} {
		extent.Add(&env.State{Observation: []float64{1e9, 1 + step*1e-15, 1e6 + step*1e3}, Measurements: []float64{1.8e9 + step}})
	}
	if got := extent.Blurred(spec); len(got) != 1 || !strings.HasPrefix(got[0], `"time" varies by only 60`) {
		t.Errorf("got %q", got)
	}
}
