package policy

import (
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

// repertoire is a [rollouts] planner distilled for export. In place of a random search it
// imagines a fixed set of plans, in the same world, and starts on the best.
type repertoire struct {
	*rollouts
	plans  [][]float32
	values []float32
}

// newRepertoire takes half of its plans from the planner. The others hold one action throughout,
// or change it at some tempo.
func newRepertoire(p *Planner, states []env.State) *repertoire {
	r, random := &repertoire{rollouts: newRollouts(p)}, env.NewRandom(0, "repertoire").Rand
	width := TraceWidth(&p.spec.Actions)
	for i := range 2 * rolloutCount {
		var memo Memo
		tempo := rolloutDepth
		if i < rolloutCount {
			r.refine(&p.Aim, &states[i*len(states)/rolloutCount], &memo, random)
		} else if i%2 == 0 {
			tempo = Span(rolloutDepth, random)
		}
		for len(memo.Trace) < rolloutDepth*width {
			memo.Trace = r.mutator.Extend(memo.Trace, tempo, nil, random)
		}
		r.plans = append(r.plans, memo.Trace[:rolloutDepth*width])
	}
	return r
}

// Act implements [Policy].
func (r *repertoire) Act(state *env.State, _ *rand.Rand, action *env.Action) {
	r.values = r.values[:0]
	for plans := range slices.Chunk(r.plans, rolloutCount) {
		for i, plan := range plans {
			r.dreams[i].trace = plan
		}
		r.imagine(&r.Aim, state, r.stepsLeft(state, rolloutDepth))
		for i := range plans {
			r.values = append(r.values, r.dreams[i].value)
		}
	}
	r.start(best(r.values, nil, nil), state, action)
}

func (r *repertoire) start(plan int, state *env.State, action *env.Action) {
	Follow(r.plans[plan], &r.spec.Actions, &env.State{Mask: state.Mask}, action)
}

// repertoire is [repertoire.Act].
func (t *translator) repertoire(r *repertoire) expr {
	f, count, last := foresight{t, r.Planner}, len(r.plans), r.PointSize()-1
	at := t.follow(r)
	left, wide := f.stepsLeft(rolloutDepth), t.ints(1, count, 1)
	slack := t.floats(r.High).Sub(t.floats(r.Low)).Mul(beyond)
	start := []expr{f.locate().Expand(wide), t.zero.Add(1).Expand(wide), t.zero.Expand(wide)}
	values := t.Loop(trips(left), start, func(trip expr, carried []expr) []expr {
		points, going, values, now, step := carried[0], carried[1], carried[2], at(trip), trip.Cast(onnx.Float)
		outputs := t.forward(r.Network, r.Normalizer, points, &now.features)
		points = points.Add(outputs.Slice(2, r.OutputChanges(), onnx.End).Mul(t.floats(r.Units)))
		height := column(points, last).Sub(r.Brink).Div(step.Add(1).Mul(drift * r.Units[last]).Add(r.Blur))
		gain := f.gain(f.hazards(outputs, height.Abs().Div(tail).Add(1).Log().Mul(-tail).Mul(height.Sign())))
		values = values.Sub(going.Mul(now.costs.Mul(r.Aim.Price))).Add(going.Mul(gain)).If(step.Less(left), values)
		going = going.Mul(f.going(outputs).Mul(f.over(height.Neg()).From(1)).Mul(patience))
		return []expr{points.Clamp(slack.From(t.floats(r.Low)), slack.Add(t.floats(r.High))), going.If(going.Greater(1e-9), 0), values}
	})[2]
	return at(t.Scalar(onnx.Int64, 0)).action(values.ArgMax(1))
}

// follow returns what each of the plans does at a step.
func (t *translator) follow(r *repertoire) func(step expr) offer {
	var indices []int
	var features, costs []float32
	now := env.State{Mask: slices.Repeat([]bool{true}, len(t.actions.Names))}
	for now.Elapsed = range rolloutDepth {
		for _, plan := range r.plans {
			Follow(plan, t.actions, &now, &r.drawn)
			r.Actions.Encode(r.features, r.drawn)
			indices, features = append(indices, r.drawn.Index), append(features, r.features[:r.Actions.Width]...)
			costs = append(costs, float32(t.actions.Cost(r.drawn)))
		}
	}
	if !t.actions.Finite() {
		return func(step expr) offer {
			units := onnx.Constant(t.Builder, onnx.Float, features, rolloutDepth, len(r.plans), r.Actions.Width).Rows(step)
			return offer{
				features: units, costs: onnx.Constant(t.Builder, onnx.Float, costs, rolloutDepth, len(r.plans), 1).Rows(step),
				action: func(plan expr) expr { return t.fromUnit(units.Rows(plan.Reshape(0, 1))) },
			}
		}
	}
	legal := t.nextLegal()
	return func(step expr) offer {
		taken := legal.Pick(2, t.each(onnx.Constant(t.Builder, onnx.Int64, indices, rolloutDepth, len(r.plans)).Rows(step)))
		return offer{
			features: t.matrix(r.Actions.table, r.Actions.Width).Rows(taken.Reshape(0, -1)), costs: t.costs().Rows(taken.Reshape(0, -1)),
			action: func(plan expr) expr { return taken.Pick(2, plan) },
		}
	}
}
