package policy

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/nn"
)

// The inputs of an exported graph, and the outputs besides its action.
const (
	inputObservation   = "observation"
	inputMask          = "mask"
	inputMeasurements  = "measurements"
	inputStep          = "step"
	inputProbabilities = "probabilities"
	inputNoise         = "noise"
	inputPlan          = "plan"

	outputPlan    = "next_plan"
	outputChoices = "choices"
)

type expr = onnx.Value

var infinity = math.Inf(1)

// translator writes a policy's rule as an ONNX graph. Expressions have three axes: the batch,
// the alternatives under consideration, and the numbers that describe one.
type translator struct {
	*onnx.Builder
	spec        *env.Spec
	actions     *env.Actions
	observation expr
	// mask is [n, 1, actions], and zero is [n, 1, 1].
	mask, zero expr
}

func translate(p Policy) onnx.Graph {
	t := &translator{Builder: onnx.NewBuilder("policy"), spec: p.Spec(), actions: &p.Spec().Actions}
	t.observation = t.input(inputObservation, onnx.Float, len(t.spec.Observation))
	t.zero = t.Scalar(onnx.Float, 0).Expand(t.observation.Shape().Slice(0, 0, 1).Concat(0, t.ints(1, 1)))
	if t.actions.Finite() {
		t.mask = t.input(inputMask, onnx.Bool, len(t.actions.Names))
	}
	var action expr
	switch p := p.(type) {
	case *Random:
		action = t.draw(false)
	case *Nominal:
		action = t.draw(true)
	case *Sequence:
		action = t.sequence(p)
	case *Table:
		action = t.table(p)
	case *Actor:
		action = t.actor(p)
	case Values:
		offer, values := t.predict(p.Predictor)
		action = offer.choose(values)
	case *Futures:
		action = t.futures(p)
	case *Planner:
		if p.Stepwise() {
			action = t.search(p.search.(*graph))
		} else {
			action = t.rollouts(p)
		}
	}
	if t.actions.Finite() {
		return t.Finish("action", action.Reshape(-1), onnx.Batch)
	}
	return t.Finish("action", t.withinBox(action).Reshape(-1, len(t.actions.Box)), onnx.Batch, len(t.actions.Box))
}

func (t *translator) input(name string, kind onnx.Type, width int) expr {
	return t.Input(name, kind, onnx.Batch, width).Reshape(0, 1, width)
}

func (t *translator) measurements() expr {
	return t.input(inputMeasurements, onnx.Float, len(t.spec.Measurements))
}

func (t *translator) step() expr { return t.Input(inputStep, onnx.Int64, onnx.Batch).Reshape(0, 1, 1) }

func (t *translator) ints(values ...int) expr { return onnx.Vector(t.Builder, onnx.Int64, values...) }

func (t *translator) floats(values []float32) expr {
	return onnx.Vector(t.Builder, onnx.Float, values...)
}

// matrix has rows of the given width.
func (t *translator) matrix(values []float32, width int) expr {
	return onnx.Constant(t.Builder, onnx.Float, values, len(values)/width, width)
}

// positions counts from 0.
func (t *translator) positions(count int) expr {
	return t.ints(numeric.UpTo(count)...)
}

// each repeats an expression for every state of the batch.
func (t *translator) each(x expr) expr { return x.Expand(t.zero.Shape()) }

// take returns the alternatives of x, each of the given width, at positions [n, k, 1].
func (t *translator) take(x, positions expr, width int) expr {
	return x.Pick(1, positions.Expand(t.ints(1, 1, width)))
}

func column(x expr, i int) expr { return x.Slice(2, i, i+1) }

func tabulate[T any](count int, f func(i int) T) []T {
	values := make([]T, count)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// box has one number for each field of a real-valued action.
func (t *translator) box(f func(i int, field env.Field) float64) expr {
	return onnx.Vector(t.Builder, onnx.Float, tabulate(len(t.actions.Box), func(i int) float64 { return f(i, t.actions.Box[i]) })...)
}

func (t *translator) fromUnit(units expr) expr {
	return units.Clamp(-1, 1).Mul(t.box(func(_ int, f env.Field) float64 { return (f.Max - f.Min) / 2 })).
		Add(t.box(func(_ int, f env.Field) float64 { return (f.Max + f.Min) / 2 }))
}

// withinBox rounds the bounds inwards, so that float32 does not carry an action past one.
func (t *translator) withinBox(action expr) expr {
	inward := func(bound, other float64) float64 {
		rounded := float32(bound)
		if (float64(rounded)-bound)*(other-bound) < 0 {
			rounded = math.Nextafter32(rounded, float32(other))
		}
		return float64(rounded)
	}
	return action.Clamp(t.box(func(_ int, f env.Field) float64 { return inward(f.Min, f.Max) }),
		t.box(func(_ int, f env.Field) float64 { return inward(f.Max, f.Min) }))
}

// forward is [nn.Pass.ForwardShared] on a state that is not yet normalised. Own may be nil.
func (t *translator) forward(network *nn.Network, normalizer *Normalizer, state expr, own *expr) expr {
	x := state.Sub(t.floats(normalizer.Shift)).Mul(t.floats(normalizer.Scale)).Clamp(-normalLimit, normalLimit)
	shape, tensors := network.Shape(), networkContents("", network, normalizer).tensors
	for i, layer := range shape.Layers() {
		weight, bias := layerNames(i)
		weights, biases := tensors[weight].values, t.floats(tensors[bias].values)
		switch shared := len(normalizer.Shift) * layer.Outputs; {
		case i > 0:
			x = x.Relu().MatMul(t.matrix(weights, layer.Outputs)).Add(biases)
		case own == nil:
			x = x.MatMul(t.matrix(weights, layer.Outputs)).Add(biases)
		default:
			x = x.MatMul(t.matrix(weights[:shared], layer.Outputs)).Add(biases).Add(own.MatMul(t.matrix(weights[shared:], layer.Outputs)))
		}
	}
	if shape.Dueling {
		advantages := x.Slice(2, 0, shape.Outputs)
		return advantages.Add(column(x, shape.Outputs).Sub(advantages.Sum(2).Div(shape.Outputs)))
	}
	return x
}
