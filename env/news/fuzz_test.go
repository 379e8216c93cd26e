package news

import (
	"testing"

	"github.com/gauntlet/gauntlet/env/envtest"
)

func FuzzNews(f *testing.F) {
	envtest.FuzzConfig(f, DefaultConfig, New, "bugs: [F1, F3, F6]\nview: black\nguards: false",
		"servers: [{capacity: 4, cost: 1}, {capacity: 9, cost: 2}]\nbudget: 3\ndemand: [1, 7]\nprofile: [[0, 1], [0.5, 0.5]]\nmttf: 9")
}
