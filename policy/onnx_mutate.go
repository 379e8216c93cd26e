package policy

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/onnx"
)

// mutation translates a [Mutator] that throws a [counter]. Its expressions have a row for each dream
// of each state, and a trace's other axes are its steps and the numbers of an action. The methods
// mirror the functions of their names, and take the number of their first draw as at.
type mutation struct {
	*translator
	// depth is the steps of a finished trace.
	depth, width int
	// allowed lists each state's legal actions, and counts has how many those are.
	allowed, counts expr
}

func (t *translator) mutation(depth int) mutation {
	m := mutation{translator: t, depth: depth, width: TraceWidth(t.actions)}
	if t.actions.Finite() {
		listed, _, counts := t.listLegal()
		m.allowed, m.counts = listed.Reshape(-1), counts.Reshape(-1)
	}
	return m
}

func hashOf(x expr) expr {
	for _, term := range hashTerms {
		x = x.Mul(x.Add(term)).Add(term).Mod(hashPrime)
	}
	return x
}

func uniform(at expr) expr { return hashOf(at).Cast(onnx.Double).Add(0.5).Div(hashPrime) }

func spanOf(most, at expr) expr {
	return most.Add(1).Cast(onnx.Double).Log().Mul(uniform(at)).Exp().Cast(onnx.Int64).Min(most)
}

// ones is 1 where a condition holds, and 0 elsewhere.
func ones(holds expr) expr { return holds.Cast(onnx.Int64) }

func (m mutation) steps(count int) expr { return m.positions(count).Reshape(1, -1, 1) }

func (m mutation) index(dreams, at expr) expr {
	state := dreams.Div(rolloutCount)
	return m.allowed.Rows(hashOf(at).Mod(m.counts.Rows(state)).Add(state.Mul(len(m.actions.Names) + 1)))
}

// holdDraws is how many draws one held action takes.
func (m mutation) holdDraws() int { return m.width + 1 }

// hold gives each step an action, a new one every tempo steps from first on.
func (m mutation) hold(dreams, steps, first, tempo, at expr) expr {
	at = steps.Sub(first).Max(0).Div(tempo).Mul(m.holdDraws()).Add(at)
	if m.actions.Finite() {
		return m.index(dreams, at).Cast(onnx.Float)
	}
	units := uniform(at.Add(m.positions(m.width).Add(1))).Cast(onnx.Float).Mul(3).Sub(1.5).Clamp(-1, 1)
	return units.Less(0).Cast(onnx.Float).Mul(2).From(1).If(hashOf(at).Mod(2).Equal(0), units)
}

// nudge changes every step as it would those of the stretch, and says how many draws that takes.
func (m mutation) nudge(dreams, traces, first, size, at expr) (nudged expr, draws int) {
	if !m.actions.Finite() {
		normal := uniform(at).Log().Mul(-2).Sqrt().Mul(uniform(at.Add(1)).Mul(2 * math.Pi).Sin())
		shift := normal.Mul(uniform(at.Add(2)).Mul(-math.Log(boldestNudge)).Exp()).Mul(2).Cast(onnx.Float)
		return traces.Add(shift.If(hashOf(at.Add(3)).Mod(m.width).Equal(m.positions(m.width)), 0)).Clamp(-1, 1), 4
	}
	old, rivals := traces.Pick(1, hashOf(at).Mod(size).Add(first)), rivalCount(m.actions)
	similar := m.index(dreams, at.Add(1))
	if rivals > 0 {
		features := onnx.Constant(m.Builder, onnx.Double, slices.Concat(m.actions.Features...), len(m.actions.Features), len(m.actions.Features[0]))
		others, own := m.index(dreams, at.Add(2).Add(m.steps(rivals))), old.Cast(onnx.Int64)
		distances := features.Rows(others.Reshape(0, -1)).Sub(features.Rows(own.Reshape(0, 1))).Abs().Sum(2)
		nearest := others.Pick(1, distances.Neg().If(others.Equal(own).Not(), -math.MaxFloat64).ArgMax(1))
		similar = similar.If(nearest.Equal(own), nearest)
	}
	return similar.Cast(onnx.Float).If(traces.Equal(old), traces), 2 + rivals
}

// change is one turn of the loop in [Mutator.mutate], but for the draw that ends it.
func (m mutation) change(dreams, traces, open, at expr) (changed, length, next expr) {
	span := spanOf(open, at)
	first := hashOf(at.Add(1)).Mod(open.Add(span).Sub(1)).Sub(span).Add(1)
	first, end := first.Max(0), first.Add(span).Min(open)
	size, way := end.Sub(first), hashOf(at.Add(2)).Mod(ways)
	removes, repeats, parts, nudges := way.Equal(wayRemove), way.Equal(wayRepeat), way.Equal(wayParts), way.Greater(wayHoldToo)
	holds := way.Greater(wayRepeat).And(nudges.Not())

	growth := size.Mul(ones(repeats).Sub(ones(removes)))
	length = open.Add(growth)
	steps := length.Highest(0).Max(m.depth).Reshape().Range().Reshape(1, -1, 1)
	moved := ones(steps.Less(end.If(repeats, first)).Not()).Mul(growth)
	changed = m.take(traces, steps.Sub(moved).Min(open.Sub(1)), m.width)

	tempo, at := spanOf(span, at.Add(3)).If(parts, size), at.Add(3).Add(ones(parts))
	nudged, draws := m.nudge(dreams, changed, first.If(nudges, 0), size.If(nudges, 1), at)
	inside := steps.Less(first).Not().And(steps.Less(end))
	changed = m.hold(dreams, steps, first, tempo, at).If(inside.And(holds), nudged.If(inside.And(nudges), changed))
	held := size.Add(tempo).Sub(1).Div(tempo).Mul(m.holdDraws())
	return changed, length, at.Add(held.If(holds, ones(nudges).Mul(draws)))
}

// mutate changes the chosen traces. Most need few changes and some need many, so each trip works
// on just those that are left.
func (m mutation) mutate(dreams, traces, lengths, at, chosen expr) (_, _, next expr) {
	left := func(chosen expr, all ...expr) []expr {
		chosen = chosen.Reshape(-1)
		return tabulate(len(all), func(i int) expr { return all[i].Keep(chosen) })
	}
	carried := append([]expr{traces, lengths, at}, left(chosen, dreams, traces, lengths, at)...)
	done := m.Loop(trips(ones(chosen).Mul(onnx.MaxTrips)), carried, func(_ expr, c []expr) []expr {
		dreams := c[3]
		traces, lengths, at := m.change(dreams, c[4], c[5], c[6])
		again := hashOf(at).Mod(3).Greater(0).And(lengths.Greater(0))
		at = at.Add(1)
		m.While(trips(ones(again)).Greater(0))
		return append([]expr{
			c[0].Put(0, dreams.Expand(m.ints(1, m.depth, m.width)), traces.Slice(1, 0, m.depth)),
			c[1].Put(0, dreams, lengths), c[2].Put(0, dreams, at),
		}, left(again, dreams, traces, lengths, at)...)
	})
	return done[0], done[1], done[2]
}

// extend fills each trace up at one tempo, of at most so many steps.
func (m mutation) extend(dreams, traces, lengths, most, at expr) expr {
	steps := m.steps(m.depth)
	return traces.If(steps.Less(lengths), m.hold(dreams, steps, lengths, spanOf(most, at), at.Add(1)))
}
