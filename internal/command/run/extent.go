package run

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/agent"
)

// DescribeExtent writes a number that is given by its decimal logarithm.
func DescribeExtent(extent float64) string {
	if extent < 6 {
		return fmt.Sprintf("%.0f", math.Pow(10, extent))
	}
	exponent, fraction := math.Modf(extent)
	return fmt.Sprintf("%.1fe%.0f", math.Pow(10, fraction), exponent)
}

// warnIfTooLarge says so if the tester is an exhaustive search that the budget may not cover.
func (t *training) warnIfTooLarge() {
	search, exhaustive := t.tester.(agent.Exhaustive)
	if !exhaustive || t.Repeated || search.Complete() || search.Extent() <= math.Log10(float64(t.Steps)) {
		return
	}
	size := "no bound on its tests"
	if !math.IsInf(search.Extent(), 1) {
		size = "up to " + DescribeExtent(search.Extent()) + " tests"
	}
	t.Watcher.Warn(fmt.Sprintf("the search has %s and may not finish in %d steps; tester.depth bounds it", size, t.Steps))
}
