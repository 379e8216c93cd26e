package report

import (
	"math"
	"slices"
	"sort"
)

const (
	treeDepth = 3
	// cutCount is about how many thresholds are tried on a field.
	cutCount = 32
	// minEvidence is the G statistic that a split needs: chance gives it once in a thousand tries.
	minEvidence = 10.8
	// gapWeight discounts the evidence for a gap, since gaps are many and harder to read.
	gapWeight = 0.6
)

// test asks whether a field is at most the cut or, if it has choices, equal to it.
type test struct {
	field  int
	cut    float64
	choice bool
	// want is the answer that passes.
	want bool
}

func (t test) passes(values []float64) bool {
	if t.choice {
		return values[t.field] == t.cut == t.want
	}
	return values[t.field] <= t.cut == t.want
}

// tally counts examples that did not fail and that did.
type tally [2]float64

// leaf is where all of the tests pass.
type leaf struct {
	tests []test
	tally
}

// tree grows a decision tree on binned values, by information gain.
type tree struct {
	fields []field
	// rows holds the examples that did not fail, and then from firstFailing those that did.
	rows         [][]float64
	firstFailing int
	cuts         [][]float64
	// bins says, by field and row, which cut is the first that the value does not exceed.
	bins [][]uint8
	// whole says which fields hold only whole numbers.
	whole []bool
}

// growTree returns the leaves in which failures gather, most failures first.
func growTree(fields []field, passing, failing [][]float64) (*tree, []leaf) {
	t := &tree{fields: fields, rows: slices.Concat(passing, failing), firstFailing: len(passing)}
	for f := range fields {
		t.bin(f, passing, failing)
	}
	rows := make([]int32, len(t.rows))
	for i := range rows {
		rows[i] = int32(i)
	}
	leaves, _ := t.grow(rows, nil)
	slices.SortStableFunc(leaves, func(a, b leaf) int { return int(b.tally[1] - a.tally[1]) })
	return t, leaves
}

// bin takes a field's cuts from both classes alike, rounded so that they read well.
func (t *tree) bin(f int, passing, failing [][]float64) {
	var cuts []float64
	for _, rows := range [][][]float64{passing, failing} {
		values := make([]float64, min(len(rows), 8*cutCount))
		for i := range values {
			values[i] = rows[i*len(rows)/len(values)][f]
		}
		slices.Sort(values)
		for i := range cutCount + 1 {
			cuts = append(cuts, values[i*(len(values)-1)/cutCount])
		}
	}
	whole := !slices.ContainsFunc(t.rows, func(row []float64) bool { return !isWhole(row[f]) })
	if spread := slices.Max(cuts) - slices.Min(cuts); whole {
		// This cut leaves every failure above it.
		cuts = append(cuts, slices.Min(cuts[len(cuts)-cutCount-1:])-1)
	} else if spread > 1e-300 {
		scale := math.Pow(10, 2-math.Floor(math.Log10(spread)))
		for i := range cuts {
			cuts[i] = math.Round(cuts[i]*scale) / scale
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	bins, choice := make([]uint8, len(t.rows)), t.fields[f].choices != nil
	for i, row := range t.rows {
		bin := sort.SearchFloat64s(cuts, row[f])
		if choice && bin < len(cuts) && cuts[bin] != row[f] {
			bin = len(cuts)
		}
		bins[i] = uint8(bin)
	}
	t.cuts, t.bins, t.whole = append(t.cuts, cuts), append(t.bins, bins), append(t.whole, whole)
}

func (t *tree) class(row int32) int {
	if int(row) >= t.firstFailing {
		return 1
	}
	return 0
}

// grow returns the failing leaves under a node, and whether they make up all of it.
func (t *tree) grow(rows []int32, tests []test) (leaves []leaf, all bool) {
	here := leaf{tests: tests}
	for _, row := range rows {
		here.tally[t.class(row)]++
	}
	if split, ok := t.bestSplit(rows, here.tally, len(tests)); ok {
		all = true
		for _, split.want = range [...]bool{true, false} {
			side := slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return !split.passes(t.rows[row]) })
			under, allUnder := t.grow(side, append(slices.Clip(tests), split))
			leaves, all = append(leaves, under...), all && allUnder
		}
		if !all {
			return leaves, false
		}
	}
	// A leaf counts if it has well over its share of the failures.
	if all || here.tally[1]/float64(len(t.rows)-t.firstFailing) > 1.5*here.tally[0]/float64(t.firstFailing) {
		return []leaf{here}, true
	}
	return nil, false
}

func (t *tree) bestSplit(rows []int32, total tally, depth int) (best test, ok bool) {
	if depth == treeDepth || total[0] == 0 || total[1] == 0 {
		return best, false
	}
	most, before := minEvidence, total.surprise()
	for f, cuts := range t.cuts {
		var counts [2*cutCount + 4]tally
		for _, row := range rows {
			counts[t.bins[f][row]][t.class(row)]++
		}
		in, weight := tally{}, 1.0
		if t.fields[f].isGap {
			weight = gapWeight
		}
		for i, cut := range cuts {
			choice := t.fields[f].choices != nil
			if choice {
				in = tally{}
			}
			in = tally{in[0] + counts[i][0], in[1] + counts[i][1]}
			out := tally{total[0] - in[0], total[1] - in[1]}
			if evidence := 2 * weight * (before - in.surprise() - out.surprise()); evidence > most {
				most, best, ok = evidence, test{field: f, cut: cut, choice: choice}, true
			}
		}
	}
	return best, ok
}

// surprise is the entropy of the classes, times the number of examples.
func (t tally) surprise() float64 {
	if t[0] == 0 || t[1] == 0 {
		return 0
	}
	return -t[0]*math.Log(t[0]/(t[0]+t[1])) - t[1]*math.Log(t[1]/(t[0]+t[1]))
}
