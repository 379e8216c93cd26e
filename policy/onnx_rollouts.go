package policy

import "github.com/gauntlet/gauntlet/internal/onnx"

// A graph's plan is a [Memo]: the steps of its trace, how many of those are to be followed before
// planning again, and then the trace, filled up with zeros.
const (
	planSteps = iota
	planWaiting
	planTrace
)

// seeds is how many different ones a float32 of noise gives.
const seeds = 1 << 24

// dreamer translates frozen [rollouts].
type dreamer struct {
	foresight
	m mutation
	// steps is how far each state looks ahead, and legal is [translator.nextLegal].
	steps, legal expr
}

func (p *Planner) planDepth() int {
	if p.spec.Horizon == 0 {
		return rolloutDepth
	}
	return min(p.spec.Horizon, rolloutDepth)
}

// rollouts is [rollouts.plan]. It adds the outputs other than the action.
func (t *translator) rollouts(p *Planner) expr {
	depth := p.planDepth()
	d := dreamer{foresight: foresight{t, p}, m: t.mutation(depth)}
	if d.steps = d.stepsLeft(rolloutDepth).Cast(onnx.Int64); t.actions.Finite() {
		d.legal = t.nextLegal()
	}
	width := d.m.width
	seed := hashOf(t.input(inputNoise, onnx.Float, 1).Clamp(0, 1).Mul(seeds).Cast(onnx.Int64))
	plan := t.input(inputPlan, onnx.Float, planTrace+depth*width)
	length, waiting := column(plan, planSteps).Clamp(0, depth).Cast(onnx.Int64), column(plan, planWaiting).Cast(onnx.Int64)
	waiting = waiting.Clamp(0, length)

	rows, due := d.steps.Mul(rolloutCount), waiting.Equal(0)
	rounds := t.Scalar(onnx.Int64, rolloutRows).Div(rows).Clamp(1, firstRounds).If(length.Greater(0), firstRounds).If(due, 0)
	start := []expr{plan.Slice(2, planTrace, onnx.End), length, t.zero.Sub(1).Cast(onnx.Int64).Expand(t.ints(1, 1, firstRounds))}
	refined := t.Loop(trips(rounds), start, func(round expr, c []expr) []expr {
		traces, active := d.dreams(c[0], c[1], seed.Add(round.Mul(rolloutCount))), round.Less(rounds)
		best := d.imagine(traces).ArgMax(1)
		return []expr{
			t.take(traces, best, depth*width).If(active, c[0]), d.steps.If(active, c[1]),
			best.If(active.And(t.positions(firstRounds).Equal(round)), c[2]),
		}
	})
	trace, length := refined[0], refined[1].Sub(1)
	waiting = rows.Div(rolloutRows).Max(1).If(due, waiting).Sub(1)
	rest := trace.Slice(2, width, onnx.End).Concat(2, t.zero.Expand(t.ints(1, 1, width))).If(t.positions(depth*width).Less(length.Mul(width)), 0)
	t.Output(outputPlan, length.Cast(onnx.Float).Concat(2, waiting.Cast(onnx.Float), rest).Reshape(0, -1), onnx.Batch, planTrace+depth*width)
	t.Output(outputChoices, refined[2].Reshape(0, -1), onnx.Batch, firstRounds)
	action, _, _ := d.follow(trace.Slice(2, 0, width))
	return action
}

// dreams makes one round's traces, as in [rollouts.refine]: [n, dreams, the numbers of a trace].
func (d dreamer) dreams(trace, length, seed expr) expr {
	m := d.m
	each := func(x expr) expr { return x.Expand(d.ints(1, rolloutCount, 1)).Reshape(-1, 1, 1) }
	at := each(hashOf(seed.Add(m.steps(rolloutCount))))
	dreams := at.Shape().Slice(0, 0, 1).Reshape().Range().Reshape(-1, 1, 1)
	lengths := each(length).If(dreams.Mod(freshEvery).Less(freshEvery-1), 0)
	traces := trace.Expand(d.ints(1, rolloutCount, 1)).Reshape(-1, m.depth, m.width)
	traces, lengths, at = m.mutate(dreams, traces, lengths, at, dreams.Mod(rolloutCount).Mul(lengths).Greater(0))
	return m.extend(dreams, traces, lengths, each(d.steps), at).Reshape(-1, rolloutCount, m.depth*m.width)
}

// follow is [Follow] for one step of each trace, with what a plan needs to know of the action.
func (d dreamer) follow(now expr) (action, features, costs expr) {
	if !d.actions.Finite() {
		return d.fromUnit(now), now.Mul(d.spread()), d.boxCosts(now)
	}
	action = d.legal.Swap().Pick(1, now.Cast(onnx.Int64))
	taken := action.Reshape(0, -1)
	return action, d.matrix(d.p.Actions.table, d.p.Actions.Width).Rows(taken), d.costs().Rows(taken)
}

// spread is 0 for a field whose bounds meet, as [toUnit] has it, and 1 for the others.
func (d dreamer) spread() expr {
	return d.floats(tabulate(len(d.actions.Box), func(i int) float32 { return toUnit(d.actions.Box[i].Max, d.actions.Box[i]) }))
}

// imagine returns each dream's value, as [rollouts.imagine] and [rollouts.advance] find it.
func (d dreamer) imagine(traces expr) expr {
	p, last, wide := d.p, d.p.PointSize()-1, d.ints(1, rolloutCount, 1)
	slack := d.floats(p.High).Sub(d.floats(p.Low)).Mul(beyond)
	low, high := slack.From(d.floats(p.Low)), slack.Add(d.floats(p.High))
	traces = traces.Reshape(0, rolloutCount, d.m.depth, d.m.width)
	start := []expr{d.locate().Expand(wide), d.zero.Add(1).Expand(wide), d.zero.Expand(wide)}
	return d.Loop(trips(d.steps), start, func(step expr, carried []expr) []expr {
		points, going, values := carried[0], carried[1], carried[2]
		_, features, costs := d.follow(traces.At(2, step))
		outputs := d.forward(p.Network, p.Normalizer, points, &features)
		points = points.Add(outputs.Slice(2, p.OutputChanges(), onnx.End).Mul(d.floats(p.Units)))
		height := column(points, last).Sub(p.Brink).Div(step.Cast(onnx.Float).Add(1).Mul(drift * p.Units[last]).Add(p.Blur))
		brink := height.Abs().Cast(onnx.Double).Div(tail).Add(1).Log().Mul(-tail).Cast(onnx.Float).Mul(height.Sign())
		gain := d.gain(d.hazards(outputs, brink))
		values = values.Sub(going.Mul(costs.Mul(p.Aim.Price))).Add(going.Mul(gain)).If(step.Less(d.steps), values)
		going = going.Mul(d.going(outputs).Mul(d.over(height.Neg()).From(1)).Mul(patience))
		return []expr{points.Clamp(low, high), going.If(going.Greater(1e-9), 0), values}
	})[2]
}
