package onnx

import (
	"fmt"
	"math"
	"slices"
)

func resized(shape []int, axis, length int) []int {
	shape = slices.Clone(shape)
	shape[axis] = length
	return shape
}

// Broadcast returns the shape that two are stretched to. It panics if there is none.
func Broadcast(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, length := range b {
		if joint := &shape[len(a)-len(b)+i]; *joint == 1 {
			*joint = length
		} else if length != 1 && length != *joint {
			panic(fmt.Sprintf("the shapes %v and %v do not broadcast", a, b))
		}
	}
	return shape
}

// stridesIn says how far each dimension of a shape that t is broadcast to moves in its data.
func (t Tensor) stridesIn(shape []int) []int {
	strides := make([]int, len(shape))
	for i, length := range t.Shape {
		if length != 1 {
			strides[len(shape)-len(t.Shape)+i] = size(t.Shape[i+1:])
		}
	}
	return strides
}

// offsets calls visit with the position in some data of each line of a shape's last dimension.
func offsets(shape, strides []int, at int, visit func(at int)) {
	if len(shape) <= 1 {
		visit(at)
		return
	}
	for i := range shape[0] {
		offsets(shape[1:], strides[1:], at+i*strides[0], visit)
	}
}

// view copies elements, starting at one and moving by strides.
func (t Tensor) view(m *memory, shape, strides []int, start int) Tensor {
	out, length, stride := m.tensor(t.Type, shape), 1, 0
	if last := len(shape) - 1; last >= 0 {
		length, stride = shape[last], strides[last]
	}
	rest := out.Data
	offsets(shape, strides, start, func(at int) {
		for i := range length {
			rest[i] = t.Data[at+i*stride]
		}
		rest = rest[length:]
	})
	return out
}

func (t Tensor) expanded(m *memory, shape []int) Tensor {
	if slices.Equal(shape, t.Shape) {
		return t
	}
	if len(t.Data) == 1 {
		out := m.tensor(t.Type, shape)
		for i := range out.Data {
			out.Data[i] = t.Data[0]
		}
		return out
	}
	return t.view(m, shape, t.stridesIn(shape), 0)
}

func expand(m *memory, in []Tensor, _ Attributes) Tensor {
	return in[0].expanded(m, Broadcast(in[0].Shape, in[1].ints()))
}

func shapeOf(_ *memory, in []Tensor, _ Attributes) Tensor {
	return NewTensor(Int64, in[0].Shape, len(in[0].Shape))
}

func reshape(_ *memory, in []Tensor, _ Attributes) Tensor {
	t, shape := in[0], in[1].ints()
	for i, length := range shape {
		if length == 0 {
			shape[i] = t.Shape[i]
		}
	}
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = len(t.Data) / size(resized(shape, open, 1))
	}
	if size(shape) != len(t.Data) {
		panic(fmt.Sprintf("%v cannot become %v", t.Shape, shape))
	}
	t.Shape = shape
	return t
}

func transpose(m *memory, in []Tensor, a Attributes) Tensor {
	var shape, strides []int
	for _, axis := range a["perm"].([]int) {
		shape, strides = append(shape, in[0].Shape[axis]), append(strides, size(in[0].Shape[axis+1:]))
	}
	return in[0].view(m, shape, strides, 0)
}

func slice(m *memory, in []Tensor, _ Attributes) Tensor {
	if len(in) != 4 {
		panic("it needs axes and no steps")
	}
	t, start := in[0], 0
	shape, strides := slices.Clone(t.Shape), t.stridesIn(t.Shape)
	for i, axis := range in[3].ints() {
		axis = wrap(axis, len(shape))
		within := func(bounds Tensor) int { return min(max(wrap(bounds.ints()[i], t.Shape[axis]), 0), t.Shape[axis]) }
		shape[axis], start = max(within(in[2])-within(in[1]), 0), start+within(in[1])*strides[axis]
	}
	return t.view(m, shape, strides, start)
}

func concat(m *memory, in []Tensor, a Attributes) Tensor {
	axis, length := a.axis(in[0], 0), 0
	for _, t := range in {
		if length += t.Shape[axis]; !slices.Equal(resized(t.Shape, axis, 0), resized(in[0].Shape, axis, 0)) {
			panic(fmt.Sprintf("the shapes %v and %v differ", in[0].Shape, t.Shape))
		}
	}
	out := m.tensor(in[0].Type, resized(in[0].Shape, axis, length))
	rest := out.Data
	for outer := range size(out.Shape[:axis]) {
		for _, t := range in {
			block := size(t.Shape[axis:])
			rest = rest[copy(rest, t.Data[outer*block:][:block]):]
		}
	}
	return out
}

// position checks an index along a dimension.
func position(index float64, length int) int {
	at := wrap(int(index), length)
	if at < 0 || at >= length {
		panic(fmt.Sprintf("the index %v is not below %d", index, length))
	}
	return at
}

func gather(m *memory, in []Tensor, a Attributes) Tensor {
	t, axis := in[0], a.axis(in[0], 0)
	out := m.tensor(t.Type, slices.Concat(t.Shape[:axis], in[1].Shape, t.Shape[axis+1:]))
	rest, block, length := out.Data, size(t.Shape[axis+1:]), t.Shape[axis]
	for outer := range size(t.Shape[:axis]) {
		for _, index := range in[1].Data {
			rest = rest[copy(rest, t.Data[(outer*length+position(index, length))*block:][:block]):]
		}
	}
	return out
}

func count(m *memory, in []Tensor, _ Attributes) Tensor {
	first, end, step := in[0].Data[0], in[1].Data[0], in[2].Data[0]
	out := m.tensor(in[0].Type, []int{int(max(math.Ceil((end-first)/step), 0))})
	for i := range out.Data {
		out.Data[i] = first + float64(i)*step
	}
	return out
}

func compress(m *memory, in []Tensor, a Attributes) Tensor {
	var kept []int
	for i, holds := range in[1].Data {
		if holds != 0 {
			kept = append(kept, i)
		}
	}
	return gather(m, []Tensor{in[0], NewTensor(Int64, kept, len(kept))}, Attributes{"axis": a["axis"]})
}

// elements pairs each of the indices with the element of t that it names.
func elements(t, indices Tensor, axis int, visit func(index, element int)) {
	strides, last, next := t.stridesIn(t.Shape), len(t.Shape)-1, 0
	stride := strides[axis]
	strides[axis] = 0
	offsets(indices.Shape, strides, 0, func(at int) {
		for i := range indices.Shape[last] {
			visit(next, at+i*strides[last]+position(indices.Data[next], t.Shape[axis])*stride)
			next++
		}
	})
}

func gatherElements(m *memory, in []Tensor, a Attributes) Tensor {
	out := m.tensor(in[0].Type, in[1].Shape)
	elements(in[0], in[1], a.axis(in[0], 0), func(index, element int) { out.Data[index] = in[0].Data[element] })
	return out
}

func scatterElements(_ *memory, in []Tensor, a Attributes) Tensor {
	out := in[0]
	out.Data = slices.Clone(out.Data)
	elements(out, in[1], a.axis(out, 0), func(index, element int) { out.Data[element] = in[2].Data[index] })
	return out
}
