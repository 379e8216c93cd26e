package policy

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/gauntlet/gauntlet/internal/onnx"
)

// likelihoods is [env.Actions.Likelihoods].
func (t *translator) likelihoods() expr {
	if t.actions.Markov {
		return t.input(inputProbabilities, onnx.Float, len(t.actions.Names))
	}
	return onnx.Vector(t.Builder, onnx.Float, t.actions.Probabilities...)
}

// draw picks at random: a finite action by where the noise falls among the running sums of the weights.
func (t *translator) draw(nominal bool) expr {
	if !t.actions.Finite() {
		return t.fromUnit(t.input(inputNoise, onnx.Float, len(t.actions.Box)).Mul(2).Sub(1))
	}
	weights := t.mask.Cast(onnx.Double)
	if nominal && (t.actions.Markov || len(t.actions.Probabilities) > 0) {
		likely := weights.Mul(t.likelihoods().Cast(onnx.Double))
		weights = likely.If(likely.Sum(2).Greater(0), weights)
	}
	// A float64 just below 1 becomes 1 as a float32.
	share := t.input(inputNoise, onnx.Float, 1).Cast(onnx.Double).Clamp(0, 1-1e-12)
	sums := weights.CumSum(2)
	return sums.Greater(share.Mul(sums.Slice(2, -1, onnx.End))).Cast(onnx.Float).ArgMax(2)
}

// listLegal puts the legal actions first, in order. It also says how many lie before each action, and in all.
func (t *translator) listLegal() (listed, ranks, total expr) {
	count, legal := len(t.actions.Names), t.mask.Cast(onnx.Int64)
	ranks = legal.CumSum(2).Sub(legal)
	// Illegal actions go to a spare last place.
	return t.each(t.positions(count+1)).Put(2, ranks.If(t.mask, count), t.each(t.positions(count))), ranks, legal.Sum(2).Max(1)
}

// nextLegal has, for each finite action, the one that [Follow] takes in its place.
func (t *translator) nextLegal() expr {
	listed, ranks, total := t.listLegal()
	return listed.Pick(2, ranks.Mod(total))
}

func (t *translator) sequence(s *Sequence) expr {
	if len(s.Trace) == 0 {
		return t.draw(false)
	}
	width := TraceWidth(t.actions)
	now := t.matrix(s.Trace, width).Rows(t.step().Clamp(0, len(s.Trace)/width-1).Reshape(0, 1))
	if t.actions.Finite() {
		return t.nextLegal().Pick(2, now.Cast(onnx.Int64))
	}
	return t.fromUnit(now)
}

// cell is [Table.Cell].
func (t *translator) cell(bins int) expr {
	fields := t.spec.Observation
	binned, lows, widths := make([]int, len(fields)), make([]float64, len(fields)), slices.Repeat([]float64{1}, len(fields))
	for i, field := range fields {
		if width := (field.Max - field.Min) / float64(bins); field.Bounded() && width > 0 {
			binned[i], lows[i], widths[i] = 1, field.Min, width
		}
	}
	x, low, width := t.observation, onnx.Vector(t.Builder, onnx.Double, lows...), onnx.Vector(t.Builder, onnx.Double, widths...)
	even := x.Cast(onnx.Double).Sub(low).Div(width).Floor().Add(0.5).Mul(width).Add(low).Cast(onnx.Float)
	// From 2^23 on, every float32 is whole.
	powers := t.floats(tabulate(30, func(i int) float32 { return float32(math.Ldexp(1, i-6)) }))
	above := powers.If(x.Abs().Swap().Less(powers), infinity).Neg().Highest(2).Swap()
	coarse := above.Mul(-0.75).Mul(x.Sign())
	return x.If(x.Floor().Equal(x), even.If(onnx.Vector(t.Builder, onnx.Bool, binned...), coarse))
}

// table finds the state's cell by binary search, and spreads its entries over the actions.
func (t *translator) table(table *Table) expr {
	width, count := len(t.spec.Observation), len(table.values)
	keys := slices.SortedFunc(maps.Keys(table.Rows), func(a, b string) int {
		return slices.Compare(decodeFloats([]byte(a)), decodeFloats([]byte(b)))
	})
	// The first cell is below all others, and the first entry sets a spare last action.
	cells, starts, lengths := slices.Repeat([]float32{-math.MaxFloat32}, width), []int{0}, []int{0}
	actions, values := []int{count}, []float32{0}
	for _, key := range keys {
		cells, starts, lengths = append(cells, decodeFloats([]byte(key))...), append(starts, len(values)), append(lengths, len(table.Rows[key]))
		for _, entry := range table.Rows[key] {
			actions, values = append(actions, int(entry.Action)), append(values, entry.Value)
		}
	}
	cell, sorted, row := t.cell(table.Bins), t.matrix(cells, width), t.zero.Cast(onnx.Int64)
	compare := func(row expr) expr {
		signs := cell.Sub(sorted.Rows(row.Reshape(0, 1))).Sign()
		return signs.Pick(2, signs.Abs().ArgMax(2))
	}
	for stride := 1 << bits.Len(uint(len(keys))) / 2; stride > 0; stride /= 2 {
		further := row.Add(stride).Min(len(keys))
		row = row.If(compare(further).Less(0), further)
	}
	row = row.If(compare(row).Equal(0), 0)
	places := t.positions(max(slices.Max(lengths), 1))
	entries := t.ints(starts...).Rows(row).Add(places).If(places.Less(t.ints(lengths...).Rows(row)), 0)
	scores := t.zero.Expand(t.ints(1, 1, count+1)).Put(2, t.ints(actions...).Rows(entries), t.floats(values).Rows(entries)).Slice(2, 0, count)
	if t.actions.Finite() {
		return scores.If(t.mask, -infinity).ArgMax(2)
	}
	return onnx.Constant(t.Builder, onnx.Float, table.Menu[:count*len(t.actions.Box)], count, len(t.actions.Box)).Rows(scores.ArgMax(2).Reshape(0, 1))
}
