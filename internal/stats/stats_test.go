package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

var nearly = cmpopts.EquateApprox(0, 1e-9)

func TestHandWorkedValues(t *testing.T) {
	for name, c := range map[string]struct{ got, want any }{
		"the IQM drops two of ten at each end": {IQM([]float64{1000, 3, 4, 5, 6, 7, 11, 0, 1, 90}).Value, 6.0},
		"the IQM of three is their mean":       {IQM([]float64{1, 2, 9}).Value, 4.0},
		"one value has no spread":              {IQM([]float64{7}), Estimate{7, 7, 7}},
		// A quarter of the resamples hold the lower value twice.
		"two values span their interval": {IQM([]float64{2, 4}), Estimate{3, 2, 4}},
		"order does not matter":          {IQM([]float64{5, 1, 8, 2, 9}), IQM([]float64{9, 8, 5, 2, 1})},
		// Of six pairs, a wins three and ties one.
		"a tie counts as half":      {Exceeds([]float64{1, 3, 5}, []float64{2, 3}).Value, 3.5 / 6},
		"no ratio to what may be 0": {Ratio([]float64{4, 5}, []float64{0, 3}), (*Estimate)(nil)},
		"a ratio of constants":      {Ratio([]float64{6, 6}, []float64{2, 2}), &Estimate{3, 3, 3}},
		// Two of the twenty ways to split six values are this lopsided.
		"three clear wins":         {RankTest([]float64{4, 5, 6}, []float64{1, 2, 3}), 0.1},
		"three clear losses":       {RankTest([]float64{1, 1, 1}, []float64{2, 2, 2}), 0.1},
		"equal samples":            {RankTest([]float64{0, 0}, []float64{0, 0}), 1.0},
		"many equal values":        {RankTest(make([]float64, 50), make([]float64, 50)), 1.0},
		"nothing was ever awaited": {KaplanMeier([]Wait{{9, true}, {9, true}}), Survival{Censored: 2, Curve: []Point{}}},
	} {
		if diff := cmp.Diff(c.want, c.got, nearly); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestCensoredRunsStayAtRiskUntilTheirEnd(t *testing.T) {
	got := KaplanMeier([]Wait{{40, true}, {10, false}, {20, true}, {20, false}, {30, false}})
	shares := map[int64]float64{}
	for _, point := range got.Curve {
		shares[point.Step] = point.Value
	}
	// One of five ends, then one of four, then one of two. Without the censored, the median would be 20.
	if !cmp.Equal(shares, map[int64]float64{10: 0.8, 20: 0.6, 30: 0.3}, nearly) || *got.Median != 30 || *got.MedianLow != 10 || got.MedianHigh != nil {
		t.Errorf("%+v", got)
	}
}

func TestAgreesWithSciPy(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, size := range []int{7, 35} {
		var a, b []float64
		var waits []Wait
		for i := range size {
			a, b = append(a, float64(22+random.IntN(12))), append(b, float64(20+random.IntN(12)))
			waits = append(waits, Wait{int64(a[i]), i%3 == 0})
		}
		var want struct {
			IQM, Ratio, Exceeds Estimate
			P                   float64
			Curve               []Point
		}
		samples, _ := json.Marshal([][]float64{a, b})
		if err := json.Unmarshal(peertest.RunPython(t, "testdata/peer.py", string(samples)), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]any{want.P, want.Curve}, []any{RankTest(a, b), KaplanMeier(waits).Curve}, nearly); diff != "" {
			t.Errorf("%d values: %s", size, diff)
		}
		for _, pair := range [][2]Estimate{{want.IQM, IQM(a)}, {want.Ratio, *Ratio(a, b)}, {want.Exceeds, Exceeds(a, b)}} {
			// The two draw different resamples. A 90% interval would be off by twice this.
			want, got, slack := pair[0], pair[1], 0.04*(pair[0].High-pair[0].Low)
			if size < 30 {
				// Few values give few possible bounds, and the two may land on neighbours.
				slack *= 2
			}
			if !cmp.Equal(want.Value, got.Value, nearly) || math.Abs(want.Low-got.Low) > slack || math.Abs(want.High-got.High) > slack {
				t.Errorf("%d values: got %v, want %v", size, got, want)
			}
		}
	}
}
