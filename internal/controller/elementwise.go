package controller

import (
	"cmp"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/onnx"
)

var elementwise = map[string]operator{
	"Abs": keeping(math.Abs), "Floor": unary(math.Floor), "Ceil": unary(math.Ceil), "Round": unary(math.RoundToEven),
	"Exp": unary(math.Exp), "Log": unary(math.Log), "Sqrt": unary(math.Sqrt), "Erf": unary(math.Erf),
	"Sin": unary(math.Sin), "Cos": unary(math.Cos), "Tan": unary(math.Tan), "Atan": unary(math.Atan),
	"Neg":        keeping(func(x float64) float64 { return -x }),
	"Not":        keeping(func(x float64) float64 { return 1 - x }),
	"Sign":       keeping(func(x float64) float64 { return numeric.Truth(x > 0) - numeric.Truth(x < 0) }),
	"Reciprocal": unary(func(x float64) float64 { return 1 / x }),

	"Relu": relu, "Tanh": unary(tanh), "Softplus": unary(softplus), "Gelu": gelu, "Clip": clip,
	"Sigmoid":   unary(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	"Softsign":  unary(func(x float64) float64 { return x / (1 + math.Abs(x)) }),
	"Mish":      unary(func(x float64) float64 { return x * tanh(softplus(x)) }),
	"HardSwish": unary(func(x float64) float64 { return x * min(max(x/6+0.5, 0), 1) }),
	"LeakyRelu": tuned(0.01, leaky), "PRelu": binary(leaky),
	"Elu":  tuned(1, elu),
	"Celu": tuned(1, func(x, alpha float64) float64 { return alpha * elu(x/alpha, 1) }),
	"Selu": func(c call) *value {
		gamma := float64(attribute[float32](c, "gamma", 1.050701))
		return tuned(1.6732632, func(x, alpha float64) float64 { return gamma * elu(x, alpha) })(c)
	},
	"HardSigmoid": func(c call) *value {
		beta := float64(attribute[float32](c, "beta", 0.5))
		return tuned(0.2, func(x, alpha float64) float64 { return min(max(alpha*x+beta, 0), 1) })(c)
	},

	"Add": addition, "Sum": binary(add), "Sub": binary(subtract), "Mul": binary(multiply), "Pow": binary(math.Pow),
	"Min": binary(smaller), "Max": binary(larger), "And": binary(smaller), "Or": binary(larger),
	"Div": func(c call) *value {
		if c.in[0].whole {
			return binary(func(x, y float64) float64 { return math.Trunc(x / y) })(c)
		}
		return binary(divide)(c)
	},
	"Equal":          comparison(func(x, y float64) bool { return x == y }),
	"Less":           comparison(func(x, y float64) bool { return x < y }),
	"Greater":        comparison(func(x, y float64) bool { return x > y }),
	"LessOrEqual":    comparison(func(x, y float64) bool { return x <= y }),
	"GreaterOrEqual": comparison(func(x, y float64) bool { return x >= y }),
	"Where":          where, "Cast": cast, "OneHot": oneHot,
}

func add(x, y float64) float64      { return x + y }
func subtract(x, y float64) float64 { return x - y }
func multiply(x, y float64) float64 { return x * y }
func divide(x, y float64) float64   { return x / y }
func smaller(x, y float64) float64  { return min(x, y) }
func larger(x, y float64) float64   { return max(x, y) }

func leaky(x, slope float64) float64 { return max(x, 0) + slope*min(x, 0) }
func elu(x, alpha float64) float64   { return max(x, 0) + alpha*math.Expm1(min(x, 0)) }
func softplus(x float64) float64     { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func (c *compiler) mapped(x *value, f func(float64) float64) *value {
	return c.emit(x.shape, func(r *Runner, out []float32) {
		for i, v := range r.at(x) {
			out[i] = widened(f, v)
		}
	}, x)
}

// widened is f(v). Inlined, it converts v into the register of the last result, and so waits for that.
//
//go:noinline
func widened(f func(float64) float64, v float32) float32 { return float32(f(float64(v))) }

func (c *compiler) combined(x, y *value, f func(x, y float64) float64) *value {
	shape := onnx.Broadcast(x.shape, y.shape)
	x, y = c.expanded(x, shape), c.expanded(y, shape)
	return c.emit(shape, func(r *Runner, out []float32) {
		ys := r.at(y)
		for i, v := range r.at(x) {
			out[i] = float32(f(float64(v), float64(ys[i])))
		}
	}, x, y).asWhole(x.whole)
}

func unary(f func(float64) float64) operator {
	return func(c call) *value { return c.mapped(c.in[0], f) }
}

// keeping is unary for a function that takes integers to integers.
func keeping(f func(float64) float64) operator {
	return func(c call) *value { return c.mapped(c.in[0], f).asWhole(c.in[0].whole) }
}

// tuned is unary for a function with the attribute alpha.
func tuned(usual float32, f func(x, alpha float64) float64) operator {
	return func(c call) *value {
		alpha := float64(attribute(c, "alpha", usual))
		return c.mapped(c.in[0], func(x float64) float64 { return f(x, alpha) })
	}
}

func binary(f func(x, y float64) float64) operator {
	return func(c call) *value {
		require(c.Attributes["axis"] == nil, "broadcasting along an axis ended with opset 6")
		x := same(c)
		for _, y := range c.in[1:] {
			x = c.combined(x, y, f)
		}
		return x
	}
}

func comparison(holds func(x, y float64) bool) operator {
	return func(c call) *value {
		return binary(func(x, y float64) float64 { return numeric.Truth(holds(x, y)) })(c).asWhole(true)
	}
}

func gelu(c call) *value {
	if attribute(c, "approximate", "none") == "tanh" {
		return c.mapped(c.in[0], func(x float64) float64 { return x / 2 * (1 + tanh(math.Sqrt2/math.SqrtPi*(x+0.044715*x*x*x))) })
	}
	return c.mapped(c.in[0], func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) })
}

func clip(c call) *value {
	low := cmp.Or(c.operand(1), scalar(attribute[float32](c, "min", -math.MaxFloat32)))
	high := cmp.Or(c.operand(2), scalar(attribute[float32](c, "max", math.MaxFloat32)))
	return c.combined(c.combined(c.in[0], low, larger), high, smaller)
}

func where(c call) *value {
	shape := onnx.Broadcast(c.in[0].shape, onnx.Broadcast(c.in[1].shape, c.in[2].shape))
	condition, yes, no := c.expanded(c.in[0], shape), c.expanded(c.in[1], shape), c.expanded(c.in[2], shape)
	return c.emit(shape, func(r *Runner, out []float32) {
		copy(out, r.at(no))
		for i, holds := range r.at(condition) {
			if holds != 0 {
				out[i] = r.at(yes)[i]
			}
		}
	}, condition, yes, no).asWhole(yes.whole)
}

func cast(c call) *value {
	switch to := onnx.Type(attribute(c, "to", 0)); to {
	case onnx.Float, onnx.Double:
		return same(c).asWhole(false)
	case onnx.Int32, onnx.Int64:
		return c.mapped(c.in[0], math.Trunc).asWhole(true)
	default:
		require(to == onnx.Bool, "only float32, float64, int32, int64 and bool are supported")
		return c.mapped(c.in[0], func(x float64) float64 { return numeric.Truth(x != 0) }).asWhole(true)
	}
}

func oneHot(c call) *value {
	x, depth, levels := c.in[0], c.list(1, "depth")[0], c.in[2]
	axis := within(attribute(c, "axis", -1), len(x.shape)+1)
	width := count(x.shape[axis:])
	return c.emit(slices.Insert(slices.Clone(x.shape), axis, depth), func(r *Runner, out []float32) {
		off, on := r.at(levels)[0], r.at(levels)[1]
		fill(out, off)
		for i, index := range r.at(x) {
			if !outside(index, depth) {
				out[(i/width*depth+(int(index)+depth)%depth)*width+i%width] = on
			}
		}
	}, x, levels).asWhole(levels.whole)
}
