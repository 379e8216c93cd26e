package stats_test

import (
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/internal/stats"
)

func TestSpearmanSharesRanksAmongTies(t *testing.T) {
	// The ranks are 1 2 3 4 5 and 1 2 3.5 5 3.5.
	if got, _ := stats.Spearman([]float64{1, 2, 3, 4, 50}, []float64{5, 6, 7, 8, 7}); math.Abs(got-8/math.Sqrt(95)) > 1e-12 {
		t.Error(got)
	}
	if got, defined := stats.Spearman([]float64{1, 2}, []float64{3, 3}); defined {
		t.Error(got)
	}
}
