package grid

import (
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

func FuzzGrid(f *testing.F) {
	envtest.FuzzConfig(f, DefaultConfig, func(c Config, lanes int) (env.Game, error) {
		// Many iterations are slow, and rightly so.
		c.PSOPP.Iterations = Range{min(c.PSOPP.Iterations[0], 100), min(c.PSOPP.Iterations[1], 100)}
		return New(c, nil, lanes)
	},
		"plants: [4, 30]\nmin_size: [2, 5]\nfixed_count: true\nbugs: [psopp-f3, psopp-f5d]\nview: black\npsopp: {objective: k-means, particles: 2}",
		"mechanism: spada\nplants: 12\nbugs: [spada-f2, spada-f4]\nview: black\nweather: {generate: 4, seed: 2}\nscheduling: {limit: 1, most_late: 0, span: 2}",
		"plants: [2, 9]\ntolerance: 0.001\nweather: {regions: 2, states: [{name: a, wind: 2}, {name: b}], profile: [[0.9, 0.1], [1, 0]]}")
}
