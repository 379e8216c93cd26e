package controller

import (
	"slices"

	"github.com/gauntlet/gauntlet/internal/onnx"
)

// layouts move values without changing them.
var layouts = map[string]operator{
	"Identity": same,
	"Dropout": func(c call) *value {
		require(!slices.Contains(c.list(2, "training_mode"), 1), inTraining)
		return same(c)
	},
	"Flatten": func(c call) *value {
		x, axis := c.in[0], attribute(c, "axis", 1)
		if axis < 0 {
			axis += len(x.shape)
		}
		return x.reshaped(count(x.shape[:axis]), count(x.shape[axis:]))
	},
	"Shape": func(c call) *value {
		shape := c.in[0].shape
		shape = shape[clamp(attribute(c, "start", 0), len(shape), 0):clamp(attribute(c, "end", MaxRank), len(shape), 0)]
		return c.tensor(onnx.NewTensor(onnx.Int64, shape, len(shape)))
	},
	"ConstantOfShape": func(c call) *value {
		filling := c.tensor(attribute(c, "value", onnx.NewTensor(onnx.Float, []int{0})))
		return c.expanded(filling.reshaped(), c.list(0, "shape"))
	},
	"Expand": func(c call) *value { return c.expanded(c.in[0], onnx.Broadcast(c.in[0].shape, c.list(1, "shape"))) },
	"Transpose": func(c call) *value {
		reversed := sequence(0, len(c.in[0].shape), 1)
		slices.Reverse(reversed)
		return c.transposed(c.in[0], attribute(c, "perm", reversed)...)
	},
	"Constant": constant, "Reshape": reshape, "Squeeze": squeeze, "Unsqueeze": unsqueeze,
	"Concat": concat, "Slice": slice, "Split": split, "Gather": gather, "GatherElements": gatherElements,
}

const inTraining = "it was exported in training mode"

func same(c call) *value { return c.in[0].reshaped(c.in[0].shape...) }

func (v *value) reshaped(shape ...int) *value {
	require(count(shape) == v.size, "%v cannot become %v", v.shape, shape)
	return &value{shape: shape, size: v.size, offset: v.offset, constant: v.constant, whole: v.whole}
}

// rearranged has package onnx apply a layout operator to positions, which tells where each value comes from.
func (c *compiler) rearranged(x *value, op string, attributes onnx.Attributes, others ...onnx.Tensor) *value {
	c.spend(x.size)
	positions := onnx.NewTensor(onnx.Double, sequence(0, x.size, 1), x.shape...)
	moved := onnx.Apply(op, attributes, append([]onnx.Tensor{positions}, others...)...)
	sources := make([]int32, len(moved.Data))
	for i, position := range moved.Data {
		sources[i] = int32(position)
	}
	return c.emit(moved.Shape, func(r *Runner, out []float32) {
		xs := r.at(x)
		for i, source := range sources {
			out[i] = xs[source]
		}
	}, x).asWhole(x.whole)
}

func sequence(first, end, stride int) (numbers []int) {
	for i := first; (end-i)*stride > 0; i += stride {
		numbers = append(numbers, i)
	}
	return numbers
}

func (c *compiler) expanded(x *value, shape []int) *value {
	if count(shape) == x.size {
		return x.reshaped(shape...)
	}
	return c.rearranged(x, "Expand", nil, onnx.NewTensor(onnx.Int64, shape, len(shape)))
}

func (c *compiler) transposed(x *value, order ...int) *value {
	require(slices.Equal(slices.Sorted(slices.Values(order)), sequence(0, len(x.shape), 1)), "%v is no order of %d axes", order, len(x.shape))
	if len(order) != 2 || order[0] == 0 {
		return c.rearranged(x, "Transpose", onnx.Attributes{"perm": order})
	}
	// Weights are large, and take this shorter way.
	rows, cols := x.shape[0], x.shape[1]
	return c.emit([]int{cols, rows}, func(r *Runner, out []float32) {
		xs := r.at(x)
		for first := 0; first < rows; first += 16 {
			for j := range cols {
				for i := first; i < min(first+16, rows); i++ {
					out[j*rows+i] = xs[i*cols+j]
				}
			}
		}
	}, x).asWhole(x.whole)
}

func (c *compiler) picked(x *value, axis int, indices []int, shape ...int) *value {
	count(slices.Concat(x.shape[:axis], shape, x.shape[axis+1:]))
	return c.rearranged(x, "Gather", onnx.Attributes{"axis": axis}, onnx.NewTensor(onnx.Int64, indices, shape...))
}

func constant(c call) *value {
	for _, name := range []string{"value", "value_float", "value_floats", "value_int", "value_ints"} {
		switch given := c.Attributes[name].(type) {
		case onnx.Tensor:
			return c.tensor(given)
		case float32:
			return scalar(given)
		case int:
			return scalar(float32(given)).asWhole(true)
		case []float32:
			return c.tensor(onnx.NewTensor(onnx.Float, given, len(given)))
		case []int:
			return c.tensor(onnx.NewTensor(onnx.Int64, given, len(given)))
		}
	}
	panic("it holds no numbers")
}

func reshape(c call) *value {
	x, shape := c.in[0], c.list(1, "shape")
	for i, length := range shape {
		if length == 0 && attribute(c, "allowzero", 0) == 0 {
			shape[i] = x.shape[i]
		}
	}
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		shape[open] = x.size / count(shape)
	}
	return x.reshaped(shape...)
}

// marked says for each of rank axes whether it is among those given.
func marked(axes []int, rank int) []bool {
	marks := make([]bool, rank)
	for _, axis := range axes {
		marks[within(axis, rank)] = true
	}
	return marks
}

func squeeze(c call) *value {
	x, axes, shape := c.in[0], c.list(1, "axes"), []int{}
	for i, named := range marked(axes, len(x.shape)) {
		if !named && (len(axes) > 0 || x.shape[i] != 1) {
			shape = append(shape, x.shape[i])
		}
	}
	return x.reshaped(shape...)
}

func unsqueeze(c call) *value {
	x, axes := c.in[0], c.list(1, "axes")
	require(len(axes) <= MaxRank, "it adds more than %d axes", MaxRank)
	shape := slices.Clone(x.shape)
	for i, named := range marked(axes, len(shape)+len(axes)) {
		if named {
			shape = slices.Insert(shape, i, 1)
		}
	}
	return x.reshaped(shape...)
}

func concat(c call) *value {
	axis, parts := c.axis(1), c.in
	shape := slices.Clone(parts[0].shape)
	for _, part := range parts[1:] {
		require(slices.Equal(part.shape[:axis], shape[:axis]) && slices.Equal(part.shape[axis+1:], shape[axis+1:]), "the shapes %v and %v differ", parts[0].shape, part.shape)
		shape[axis] += part.shape[axis]
	}
	blocks := count(shape[:axis])
	c.spend(blocks * len(parts))
	return c.emit(shape, func(r *Runner, out []float32) {
		for block := range blocks {
			for _, part := range parts {
				length := part.size / blocks
				out = out[copy(out, r.at(part)[block*length:][:length]):]
			}
		}
	}, parts...).asWhole(parts[0].whole)
}
