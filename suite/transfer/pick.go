package transfer

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/distance"
)

// Picked is a test and the number of cases that led to it.
type Picked struct {
	*Test
	Cases int
}

// Pick merges equal tests and returns up to n, or all if n is 0, the most useful first.
// Each next one has the greatest product of its risk, its faithfulness to its case, and
// its distance to those already picked.
func Pick(tests []*Test, n int) []Picked {
	left := merge(tests)
	var picked []Picked
	for _, i := range distance.FarthestFirst(len(left), cmp.Or(n, len(left)),
		func(i int) float64 { return left[i].worth() },
		func(best, i int) float64 { return apart(left[i].Test, left[best].Test) }) {
		picked = append(picked, left[i])
	}
	return picked
}

// merge keeps, of equal tests, that of the nearest case.
func merge(tests []*Test) (merged []Picked) {
	type identity struct {
		search *search
		text   string
	}
	known := map[identity]int{}
	for _, test := range tests {
		id := identity{test.search, fmt.Sprint(test.Case.Failure, test.Case.Start, test.Case.Actions)}
		if _, ok := known[id]; !ok {
			known[id], merged = len(merged), append(merged, Picked{Test: test})
		}
		same := &merged[known[id]]
		if same.Cases++; test.Distance < same.Distance {
			same.Test = test
		}
	}
	return merged
}

// informed says that the check may guide the pick. For the other methods it only judges.
func (t *Test) informed() bool { return t.search.Method == Exact && t.search.Check }

func (t *Test) worth() float64 {
	const slight = 1e-12
	if t.informed() && !t.Reproduced {
		return t.Case.Risk * slight
	}
	// A test that has lost its intent is also unlike all others, so faithfulness must fall steeply.
	const steepness = 10
	return t.Case.Risk * math.Exp(-steepness*t.Distance)
}

// apart goes by behaviour first. Tests that behave alike differ by how they look.
func apart(a, b *Test) float64 {
	const looks = 0.1
	p, q := a.choice.point(), b.choice.point()
	gap := math.Sqrt(metric{}.between(p, q))
	total := looks * gap / (1 + gap)
	if a.profile != nil {
		total += a.search.measure.Between(a.profile, b.profile)
	}
	if a.Case.Failure != b.Case.Failure || a.informed() && a.Signature != b.Signature {
		total++
	}
	return total
}
