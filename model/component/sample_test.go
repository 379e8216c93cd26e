package component

import (
	"math"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

func TestThePapersDistance(t *testing.T) {
	a := &profile{parameters: []values{{{21, 34, 58, 76, 99}}}}
	b := &profile{components: 5, ancestors: 5, bindings: 3, parameters: []values{{{26, 55, 62, 74, 88, 90}}}}
	for paper, weight := range map[bool]float64{true: 5.59, false: 1 + 8*math.Log10(6)} {
		if got := a.distance(b, paper) / 8.4; math.Abs(got-weight) > 0.005 || a.distance(b, paper) != b.distance(a, paper) {
			t.Errorf("the weight is %v, not %v", got, weight)
		}
	}
}

func TestSelectionRules(t *testing.T) {
	m, err := parse([]byte("types: {A: {parameters: {x: {range: [0, 100]}}}}"))
	if err != nil {
		t.Fatal(err)
	}
	var line []Configuration
	for _, x := range []float64{2, 0, 45, 100, 70, 97} {
		line = append(line, Configuration{Components: []Component{{Type: "A", Parent: NoParent, Parameters: map[string]float64{"x": x}}}})
	}
	for how, want := range map[Sampling][]float64{
		{Count: 4}:                {0, 100, 45, 70},
		{Count: 5, LastTwo: true}: {0, 100, 2, 45, 97},
		{Count: 4, Close: true}:   {2, 0, 45, 70},
		{Count: 1}:                {0},
	} {
		chosen, err := m.Sample(t.Context(), line, how)
		var got []float64
		for _, c := range chosen {
			got = append(got, c.Components[0].Parameters["x"])
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v: %v, %v", how, got, err)
		}
	}
	if _, err := m.Sample(t.Context(), line, Sampling{Count: 7}); err == nil {
		t.Error("sampled more than there are")
	}
}

func TestBetaDrawsHaveItsMoments(t *testing.T) {
	const draws = 20_000
	random := env.NewRandom(1, "")
	for _, shapes := range [][2]float64{{0.5, 0.5}, {2, 5}, {0.01, 0.02}, {1000, 1}} {
		p, sum, squares := Parameter{Range: &setting.Span{0, 1}, Beta: &shapes}, 0.0, 0.0
		for range draws {
			x := p.draw(random)
			sum, squares = sum+x/draws, squares+x*x/draws
		}
		mean := shapes[0] / (shapes[0] + shapes[1])
		variance := mean * (1 - mean) / (shapes[0] + shapes[1] + 1)
		if !(math.Abs(sum-mean) < 4*math.Sqrt(variance/draws) && math.Abs((squares-sum*sum)/variance-1) < 0.1) {
			t.Errorf("%v: mean %v, variance %v", shapes, sum, squares-sum*sum)
		}
	}
}
