package policy

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

// offer is [Candidates] in a graph. Its expressions have a row for each candidate.
type offer struct {
	features, legal, costs expr
	// action turns a position [n, 1, 1] into the candidate's action.
	action func(position expr) expr
}

func (o offer) masked(scores expr) expr { return scores.If(o.legal, -infinity) }

func (o offer) choose(scores expr) expr { return o.action(o.masked(scores).ArgMax(1)) }

func (t *translator) costs() expr {
	return onnx.Constant(t.Builder, onnx.Float, t.actions.AllCosts(), len(t.actions.Names), 1)
}

// boxCosts is [env.Actions.Cost] for real-valued actions.
func (t *translator) boxCosts(units expr) expr {
	rests := t.box(func(i int, _ env.Field) float64 { return t.actions.RestOf(i) })
	rates := t.box(func(i int, f env.Field) float64 {
		if rest := t.actions.RestOf(i); f.Min < f.Max {
			return 1 / max(f.Max-rest, rest-f.Min)
		}
		return 0
	})
	return t.fromUnit(units).Sub(rests).Abs().Mul(rates).Sum(2)
}

// offer is [Candidates.Draw]. Without candidates it lists all finite actions and no features.
func (t *translator) offer(c *Candidates, limit int) offer {
	if !t.actions.Finite() {
		units := t.Input(inputNoise, onnx.Float, onnx.Batch, limit, c.Width).Mul(3).Sub(1.5).Clamp(-1, 1)
		return offer{
			features: units, legal: t.zero.Equal(0), costs: t.boxCosts(units),
			action: func(position expr) expr { return t.fromUnit(t.take(units, position, c.Width)) },
		}
	}
	o := offer{legal: t.mask.Swap(), costs: t.costs(), action: func(position expr) expr { return position }}
	if c != nil {
		o.features = t.matrix(c.table, c.Width)
	}
	if count := len(t.actions.Names); count > limit {
		drawn := t.input(inputNoise, onnx.Float, count).If(t.mask, -infinity).Top(limit)
		o.features, o.costs, o.legal = o.features.Rows(drawn.Reshape(0, -1)), o.costs.Rows(drawn.Reshape(0, -1)), t.mask.Pick(2, drawn).Swap()
		o.action = func(position expr) expr { return drawn.Pick(2, position) }
	}
	return o
}

func (t *translator) state(p *Predictor) expr {
	if p.Measured && len(t.spec.Measurements) > 0 {
		return t.observation.Concat(2, t.measurements())
	}
	return t.observation
}

// predict is [Predictor.predict].
func (t *translator) predict(p *Predictor) (offer, expr) {
	o := t.offer(p.candidates, p.limit)
	if p.Head == Features {
		return o, t.forward(p.Network, p.Normalizer, t.state(p), &o.features)
	}
	return o, t.forward(p.Network, p.Normalizer, t.state(p), nil).Reshape(0, p.limit, p.Outputs)
}

func (t *translator) actor(a *Actor) expr {
	outputs, count := t.forward(a.Network, a.Normalizer, t.state(a.Predictor), nil), len(a.logits)
	if !t.actions.Finite() {
		return t.fromUnit(outputs.Slice(2, 0, len(t.actions.Box)))
	}
	logits := outputs.Slice(2, 0, count).Swap()
	if len(a.terms) > 0 {
		logits = logits.Add(outputs.Slice(2, count, onnx.End).Mul(t.matrix(a.terms, len(a.terms)/count)).Sum(2))
	}
	return t.offer(nil, count).choose(logits)
}

func (t *translator) futures(f *Futures) expr {
	o, futures := t.predict(f.Predictor)
	scores := futures.MatMul(t.matrix(f.weights, 1))
	if f.costWeight != 0 {
		if t.actions.Markov && len(t.actions.Costs) == 0 {
			// This is [env.Actions.CostIn] but for a term that all actions share.
			const rarest = 1e-12
			o.costs = t.likelihoods().Max(rarest).Log().Neg().Swap()
		}
		scores = scores.Add(o.costs.Mul(f.costWeight))
	}
	changes := futures.Mul(t.floats(f.Units)).Reshape(0, -1, f.Channels())
	for _, r := range f.regions {
		outside := t.zero.Greater(0)
		for _, s := range r.sides {
			limit := func(b bound, slack float64) expr {
				at := t.Scalar(onnx.Double, b.constant)
				if b.field >= 0 {
					at = column(t.observation, b.field).Cast(onnx.Double)
				}
				return at.Add(slack).Sub(column(t.measurements(), s.measurement).Cast(onnx.Double)).Cast(onnx.Float)
			}
			change := column(changes, s.channel)
			outside = outside.Or(change.Less(limit(s.bounds[0], -r.slack))).Or(change.Greater(limit(s.bounds[1], r.slack)))
		}
		scores = scores.Add(outside.Not().Cast(onnx.Float).Reshape(0, -1, len(f.Offsets)).Sum(2).Mul(r.weight))
	}
	return o.choose(scores)
}
