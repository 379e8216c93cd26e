package onnx

import (
	"cmp"
	"math"
	"slices"
)

type operator func(in []Tensor, a Attributes) Tensor

var operators = map[string]operator{
	"Identity": func(in []Tensor, _ Attributes) Tensor { return in[0] },
	"Cast": func(in []Tensor, a Attributes) Tensor {
		return NewTensor(Type(a.int("to", 0)), in[0].Data, in[0].Shape...)
	},
	"Abs": unary(math.Abs), "Floor": unary(math.Floor), "Log": unary(math.Log),
	"Exp": unary(math.Exp), "Sin": unary(math.Sin), "Sqrt": unary(math.Sqrt),
	"Neg":  unary(func(x float64) float64 { return -x }),
	"Not":  unary(func(x float64) float64 { return 1 - x }),
	"Relu": unary(func(x float64) float64 { return max(x, 0) }),
	"Sign": unary(func(x float64) float64 { return truth(x > 0) - truth(x < 0) }),

	"Add": fold(add), "Mul": fold(multiply), "Max": fold(larger), "And": fold(multiply), "Or": fold(larger),
	"Sub":     fold(func(x, y float64) float64 { return x - y }),
	"Div":     fold(func(x, y float64) float64 { return x / y }),
	"Min":     fold(func(x, y float64) float64 { return min(x, y) }),
	"Mod":     fold(func(x, y float64) float64 { return x - y*math.Floor(x/y) }),
	"Equal":   comparison(func(x, y float64) float64 { return truth(x == y) }),
	"Less":    comparison(func(x, y float64) float64 { return truth(x < y) }),
	"Greater": comparison(func(x, y float64) float64 { return truth(x > y) }),
	"Where":   where, "MatMul": matMul,

	"ReduceSum": reduce(add, 0), "ReduceProd": reduce(multiply, 1), "ReduceMax": reduce(larger, math.Inf(-1)),
	"ArgMax": argMax, "CumSum": cumSum,

	"Shape": shapeOf, "Reshape": reshape, "Expand": expand, "Transpose": transpose, "Slice": slice, "Concat": concat,
	"Range": count, "Compress": compress, "Gather": gather, "GatherElements": gatherElements, "ScatterElements": scatterElements,
}

func add(x, y float64) float64      { return x + y }
func multiply(x, y float64) float64 { return x * y }
func larger(x, y float64) float64   { return max(x, y) }

func unary(f func(float64) float64) operator {
	return func(in []Tensor, _ Attributes) Tensor {
		out := zeros(in[0].Type, in[0].Shape)
		for i, x := range in[0].Data {
			out.Data[i] = f(x)
		}
		out.Type.round(out.Data)
		return out
	}
}

// fold combines its operands element by element.
func fold(f func(x, y float64) float64) operator {
	return func(in []Tensor, _ Attributes) Tensor {
		out := in[0]
		for _, next := range in[1:] {
			shape := Broadcast(out.Shape, next.Shape)
			xs := out.expanded(shape).Data
			out = zeros(out.Type, shape)
			// An operand that matches the last dimensions just repeats, and needs no copy.
			ys := next.Data
			if len(ys) != 1 && !slices.Equal(next.Shape, shape[len(shape)-len(next.Shape):]) {
				ys = next.expanded(shape).Data
			}
			j := 0
			for i, x := range xs {
				if out.Data[i], j = f(x, ys[j]), j+1; j == len(ys) {
					j = 0
				}
			}
			out.Type.round(out.Data)
		}
		return out
	}
}

func comparison(f func(x, y float64) float64) operator {
	return func(in []Tensor, a Attributes) Tensor {
		out := fold(f)(in[:2], a)
		out.Type = Bool
		return out
	}
}

func where(in []Tensor, _ Attributes) Tensor {
	out := zeros(in[1].Type, Broadcast(in[0].Shape, Broadcast(in[1].Shape, in[2].Shape)))
	yes, no := in[1].expanded(out.Shape).Data, in[2].expanded(out.Shape).Data
	for i, holds := range in[0].expanded(out.Shape).Data {
		if out.Data[i] = no[i]; holds != 0 {
			out.Data[i] = yes[i]
		}
	}
	return out
}

// matMul multiplies any stack of rows by one matrix.
func matMul(in []Tensor, _ Attributes) Tensor {
	x, w, last := in[0], in[1], len(in[0].Shape)-1
	if len(w.Shape) != 2 || w.Shape[0] != x.Shape[last] {
		panic("the second must be a matrix with a row for each column of the first")
	}
	depth, width := w.Shape[0], w.Shape[1]
	out := zeros(x.Type, append(slices.Clone(x.Shape[:last]), width))
	for row := range size(x.Shape[:last]) {
		sums := out.Data[row*width:][:width]
		for k, factor := range x.Data[row*depth:][:depth] {
			if factor != 0 {
				for j, weight := range w.Data[k*width:][:len(sums)] {
					sums[j] += factor * weight
				}
			}
		}
	}
	out.Type.round(out.Data)
	return out
}

// along maps each line of t along an axis to a line of the given length.
func along(t Tensor, axis int, kind Type, length int, f func(dst, line []float64)) Tensor {
	out := zeros(kind, resized(t.Shape, axis, length))
	inner, line, dst := size(t.Shape[axis+1:]), make([]float64, t.Shape[axis]), make([]float64, length)
	for outer := range size(t.Shape[:axis]) {
		for i := range inner {
			for j := range line {
				line[j] = t.Data[(outer*len(line)+j)*inner+i]
			}
			f(dst, line)
			for j, value := range kind.round(dst) {
				out.Data[(outer*length+j)*inner+i] = value
			}
		}
	}
	return out
}

func squeezed(t Tensor, axis int, a Attributes) Tensor {
	if a.int("keepdims", 1) == 0 {
		t.Shape = slices.Delete(t.Shape, axis, axis+1)
	}
	return t
}

func reduce(f func(x, y float64) float64, start float64) operator {
	return func(in []Tensor, a Attributes) Tensor {
		axes, _ := a["axes"].([]int)
		if len(in) > 1 {
			axes = in[1].ints()
		}
		if len(axes) != 1 {
			panic("only one axis is supported")
		}
		axis := wrap(axes[0], len(in[0].Shape))
		return squeezed(along(in[0], axis, in[0].Type, 1, func(dst, line []float64) {
			dst[0] = start
			for _, value := range line {
				dst[0] = f(dst[0], value)
			}
		}), axis, a)
	}
}

func argMax(in []Tensor, a Attributes) Tensor {
	axis := a.axis(in[0], 0)
	return squeezed(along(in[0], axis, Int64, 1, func(dst, line []float64) {
		dst[0] = float64(max(slices.Index(line, slices.Max(line)), 0))
	}), axis, a)
}

func cumSum(in []Tensor, _ Attributes) Tensor {
	axis := wrap(in[1].ints()[0], len(in[0].Shape))
	return along(in[0], axis, in[0].Type, in[0].Shape[axis], func(dst, line []float64) {
		total := 0.0
		for i, value := range line {
			total += value
			dst[i] = total
		}
	})
}

func topK(t Tensor, count, axis int) []Tensor {
	order := make([]float64, t.Shape[axis])
	positions := along(t, axis, Int64, count, func(dst, line []float64) {
		for i := range order {
			order[i] = float64(i)
		}
		slices.SortStableFunc(order, func(a, b float64) int { return cmp.Compare(line[int(b)], line[int(a)]) })
		copy(dst, order)
	})
	return []Tensor{gatherElements([]Tensor{t, positions}, Attributes{"axis": axis}), positions}
}
