package policy

import (
	"math"

	"github.com/gauntlet/gauntlet/internal/onnx"
)

// foresight translates what both kinds of search ask of a [Planner]. Each method mirrors the
// function of its name.
type foresight struct {
	*translator
	p *Planner
}

// exp keeps to the approximation, whose error would be enough to reorder a search.
func (t *translator) exp(x expr) expr {
	power := x.Clamp(-60, 60).Mul(math.Log2E).Add(127)
	part := power.Sub(power.Floor())
	powers := t.floats(tabulate(255, func(i int) float32 { return math.Float32frombits(uint32(i) << 23) }))
	return powers.Rows(power.Cast(onnx.Int64).Clamp(0, 254)).Mul(part.Mul(0.0781404).Add(0.2261697).Mul(part).Add(0.6951786).Mul(part).Add(1))
}

func (t *translator) sigmoid(logit expr) expr { return t.exp(logit.Neg()).Add(1).Inverse() }

func (f foresight) locate() expr {
	if f.p.Margin < 0 {
		return f.observation.Concat(2, f.zero)
	}
	return f.observation.Concat(2, column(f.measurements(), f.p.Margin))
}

func (f foresight) stepsLeft(most int) expr {
	if f.spec.Horizon == 0 {
		return f.zero.Add(most)
	}
	return f.step().From(f.spec.Horizon).Clamp(1, most).Cast(onnx.Float)
}

// trips turns counts for each state into that of a loop over the whole batch.
func trips(counts expr) expr { return counts.Highest(0).Cast(onnx.Int64).Reshape() }

func (f foresight) announced() expr {
	kinds := make([]int, len(f.p.Unannounced))
	for kind, unannounced := range f.p.Unannounced {
		if f.p.Margin >= 0 && !unannounced {
			kinds[kind] = 1
		}
	}
	return onnx.Vector(f.Builder, onnx.Bool, kinds...)
}

func (f foresight) failures(outputs expr) expr {
	return outputs.Slice(2, OutputFailures, f.p.OutputChanges())
}

// hazards has a column for each kind of failure.
func (f foresight) hazards(outputs, brinkLogit expr) expr {
	logits := f.failures(outputs).Max(f.p.Floor)
	return f.sigmoid(logits.Add(brinkLogit).Div(2).If(f.announced(), logits).Mul(optimism))
}

func (f foresight) gain(hazards expr) expr { return hazards.Mul(f.floats(f.p.Aim.Worth)).Sum(2) }

func (f foresight) over(brinkLogit expr) expr {
	if f.p.Margin < 0 {
		return f.zero
	}
	return f.sigmoid(brinkLogit)
}

func (f foresight) going(outputs expr) expr {
	spared := f.sigmoid(f.failures(outputs).Neg()).If(f.announced().Not(), 1)
	return f.sigmoid(column(outputs, OutputEnd).Neg()).Mul(spared.Product(2))
}
