package controller

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/onnx"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

var layers = map[string]operator{
	"MatMul": func(c call) *value { return c.product(c.in[0], c.in[1]) },
	"Gemm":   gemm, "BatchNormalization": batchNorm, "LayerNormalization": layerNorm,
}

// layer is a product with constant weights.
type layer struct {
	weights, bias nn.Matrix
	biased        bool
	activation    nn.Activation
}

func (c *compiler) product(x, w *value) *value {
	if x.constant != nil && w.constant == nil && len(x.shape) == 2 && len(w.shape) <= 2 {
		// W·x is (xᵀ·Wᵀ)ᵀ, and a vector is its own transpose.
		if len(w.shape) == 1 {
			return c.product(w, c.transposed(x, 1, 0))
		}
		return c.transposed(c.product(c.transposed(w, 1, 0), c.transposed(x, 1, 0)), 1, 0)
	}
	last := len(x.shape) - 1
	require(last >= 0 && (len(w.shape) == 1 || len(w.shape) == 2) && x.shape[last] == w.shape[0] && x.size*w.size > 0,
		"the shapes %v and %v cannot be multiplied", x.shape, w.shape)
	rows, depth, cols := x.size/w.shape[0], w.shape[0], w.size/w.shape[0]
	shape := slices.Concat(x.shape[:last], w.shape[1:])
	c.spend(rows * w.size)
	if x.constant != nil || w.constant == nil {
		return c.emit(shape, func(r *Runner, out []float32) {
			xs, ws := r.at(x), r.at(w)
			for i := range out {
				total := 0.0
				for k, factor := range xs[i/cols*depth:][:depth] {
					total += float64(factor) * float64(ws[k*cols+i%cols])
				}
				out[i] = float32(total)
			}
		}, x, w)
	}
	backend, y := newBackend(), c.variable(shape)
	l := &layer{weights: nn.NewMatrix(backend, depth, cols), bias: nn.NewMatrix(backend, 1, cols)}
	backend.Upload(l.weights, w.constant)
	y.layer = l
	c.steps = append(c.steps, func(r *Runner) {
		r.backend.Dense(nn.Matrix{Buffer: r.buffer, Offset: y.offset, Rows: rows, Cols: cols},
			nn.Matrix{Buffer: r.buffer, Offset: x.offset, Rows: rows, Cols: depth}, l.weights, l.bias, l.activation)
	})
	return y
}

// takeBias has the layer that computes y add a constant row, if it can.
func (y *value) takeBias(bias *value) bool {
	l := y.layer
	if l == nil || l.biased || l.activation != nn.Linear || bias.constant == nil || bias.size != l.bias.Cols ||
		len(bias.shape) == 0 || bias.shape[len(bias.shape)-1] != bias.size || !slices.Equal(onnx.Broadcast(y.shape, bias.shape), y.shape) {
		return false
	}
	copy(cpu.Elements(l.bias), bias.constant)
	l.biased = true
	return true
}

// alone says that nothing else reads an operand, so that it may change.
func (c call) alone(i int) bool { return c.readers[c.Inputs[i]] == 1 }

func addition(c call) *value {
	for i := range 2 {
		if c.alone(i) && c.in[i].takeBias(c.in[1-i]) {
			return c.in[i]
		}
	}
	return binary(add)(c)
}

func relu(c call) *value {
	x := c.in[0]
	if x.layer != nil && c.alone(0) {
		x.layer.activation = nn.ReLU
		return x
	}
	return c.mapped(x, func(x float64) float64 { return max(x, 0) }).asWhole(x.whole)
}

func gemm(c call) *value {
	prepared := func(x *value, flag string) *value {
		if attribute(c, flag, 0) != 0 {
			return c.transposed(x, 1, 0)
		}
		return x
	}
	scaled := func(x *value, factor string) *value {
		if by := attribute[float32](c, factor, 1); by != 1 {
			return c.combined(x, scalar(by), multiply)
		}
		return x
	}
	y := scaled(c.product(prepared(c.in[0], "transA"), prepared(c.in[1], "transB")), "alpha")
	if c.operand(2) == nil {
		return y
	}
	if bias := scaled(c.in[2], "beta"); !y.takeBias(bias) {
		return c.combined(y, bias, add)
	}
	return y
}

// standardised divides by the deviation that a variance stands for.
func (c call) standardised(centred, variance *value) *value {
	epsilon := float64(attribute[float32](c, "epsilon", 1e-5))
	return c.combined(centred, c.mapped(variance, func(v float64) float64 { return math.Sqrt(v + epsilon) }), divide)
}

func batchNorm(c call) *value {
	require(attribute(c, "training_mode", 0) == 0 && len(c.Outputs) == 1, inTraining)
	x := c.in[0]
	perChannel := func(i int) *value {
		return c.in[i].reshaped(append([]int{c.in[i].size}, slices.Repeat([]int{1}, max(len(x.shape)-2, 0))...)...)
	}
	y := c.standardised(c.combined(x, perChannel(3), subtract), perChannel(4))
	return c.combined(c.combined(y, perChannel(1), multiply), perChannel(2), add)
}

func layerNorm(c call) *value {
	x := c.in[0]
	axes := sequence(c.axis(-1), len(x.shape), 1)
	centred := c.combined(x, c.reduced(x, axes, true, mean), subtract)
	variance := c.reduced(centred, axes, true, func(line []float32) float64 { return sumSquares(line) / float64(len(line)) })
	y := c.combined(c.standardised(centred, variance), c.in[1], multiply)
	if bias := c.operand(2); bias != nil {
		return c.combined(y, bias, add)
	}
	return y
}
