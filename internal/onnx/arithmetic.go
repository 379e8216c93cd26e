package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/numeric"
)

type operator func(m *memory, in []Tensor, a Attributes) Tensor

var operators = map[string]operator{
	"Identity": func(_ *memory, in []Tensor, _ Attributes) Tensor { return in[0] },
	"Cast": func(m *memory, in []Tensor, a Attributes) Tensor {
		out := m.tensor(Type(a.int("to", 0)), in[0].Shape)
		copy(out.Data, in[0].Data)
		out.Type.round(out.Data)
		return out
	},
	"Abs": unary(math.Abs), "Floor": unary(math.Floor), "Log": unary(math.Log),
	"Exp": unary(math.Exp), "Sin": unary(math.Sin), "Sqrt": unary(math.Sqrt),
	"Neg":  unary(func(x float64) float64 { return -x }),
	"Not":  unary(func(x float64) float64 { return 1 - x }),
	"Sign": unary(func(x float64) float64 { return numeric.Truth(x > 0) - numeric.Truth(x < 0) }),
	"Relu": relu,

	"Add": fold(addAll), "Mul": fold(multiplyAll), "And": fold(multiplyAll),
	"Max": fold(pairwise(larger)), "Or": fold(pairwise(larger)),
	"Sub":     fold(pairwise(func(x, y float64) float64 { return x - y })),
	"Div":     fold(pairwise(func(x, y float64) float64 { return x / y })),
	"Min":     fold(pairwise(func(x, y float64) float64 { return min(x, y) })),
	"Mod":     fold(pairwise(func(x, y float64) float64 { return x - y*math.Floor(x/y) })),
	"Equal":   comparison(func(x, y float64) float64 { return numeric.Truth(x == y) }),
	"Less":    comparison(func(x, y float64) float64 { return numeric.Truth(x < y) }),
	"Greater": comparison(func(x, y float64) float64 { return numeric.Truth(x > y) }),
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
	return func(m *memory, in []Tensor, _ Attributes) Tensor {
		out := m.tensor(in[0].Type, in[0].Shape)
		for i, x := range in[0].Data {
			out.Data[i] = f(x)
		}
		out.Type.round(out.Data)
		return out
	}
}

func relu(m *memory, in []Tensor, _ Attributes) Tensor {
	out := m.tensor(in[0].Type, in[0].Shape)
	for i, x := range in[0].Data {
		out.Data[i] = max(x, 0)
	}
	return out
}

// combiner works on three slices of one length. Sums and products have their own, since a call
// for each element would take most of their time.
type combiner func(out, xs, ys []float64)

func addAll(out, xs, ys []float64) {
	for i := range out {
		out[i] = xs[i] + ys[i]
	}
}

func multiplyAll(out, xs, ys []float64) {
	for i := range out {
		out[i] = xs[i] * ys[i]
	}
}

func pairwise(f func(x, y float64) float64) combiner {
	return func(out, xs, ys []float64) {
		for i := range out {
			out[i] = f(xs[i], ys[i])
		}
	}
}

// fold combines its operands element by element.
func fold(combine combiner) operator {
	return func(m *memory, in []Tensor, _ Attributes) Tensor {
		out := in[0]
		for _, next := range in[1:] {
			shape := Broadcast(out.Shape, next.Shape)
			xs, ys := out.expanded(m, shape).Data, next.Data
			// An operand that matches the last dimensions just repeats, and a long one needs no copy.
			const long = 16
			if len(ys) < long || !slices.Equal(next.Shape, shape[len(shape)-len(next.Shape):]) {
				ys = next.expanded(m, shape).Data
			}
			out = m.tensor(out.Type, shape)
			for at := 0; at < len(xs); at += len(ys) {
				combine(out.Data[at:][:len(ys)], xs[at:], ys)
			}
			out.Type.round(out.Data)
		}
		return out
	}
}

func comparison(f func(x, y float64) float64) operator {
	return func(m *memory, in []Tensor, a Attributes) Tensor {
		out := fold(pairwise(f))(m, in[:2], a)
		out.Type = Bool
		return out
	}
}

func where(m *memory, in []Tensor, _ Attributes) Tensor {
	out := m.tensor(in[1].Type, Broadcast(in[0].Shape, Broadcast(in[1].Shape, in[2].Shape)))
	yes, no := in[1].expanded(m, out.Shape).Data, in[2].expanded(m, out.Shape).Data
	for i, holds := range in[0].expanded(m, out.Shape).Data {
		if out.Data[i] = no[i]; holds != 0 {
			out.Data[i] = yes[i]
		}
	}
	return out
}

// matMul multiplies any stack of rows by one matrix.
func matMul(m *memory, in []Tensor, _ Attributes) Tensor {
	x, w, last := in[0], in[1], len(in[0].Shape)-1
	if len(w.Shape) != 2 || w.Shape[0] != x.Shape[last] {
		panic("the second must be a matrix with a row for each column of the first")
	}
	depth, width := w.Shape[0], w.Shape[1]
	out := m.tensor(x.Type, append(slices.Clone(x.Shape[:last]), width))
	clear(out.Data)
	used := make([]int, depth)
	for row := range size(x.Shape[:last]) {
		// After a Relu half of the factors are 0.
		factors, count := x.Data[row*depth:][:depth], 0
		for k, factor := range factors {
			if used[count] = k; math.Float64bits(factor)<<1 != 0 {
				count++
			}
		}
		addRows(out.Data[row*width:][:width], w.Data, factors, used[:count])
	}
	out.Type.round(out.Data)
	return out
}

// addRows adds some rows of a matrix, each times its factor, in their order. Four at a time
// spare most of the loads and stores of the sums.
func addRows(sums, matrix, factors []float64, rows []int) {
	row := func(k int) []float64 { return matrix[k*len(sums):][:len(sums)] }
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b, c, d := row(rows[0]), row(rows[1]), row(rows[2]), row(rows[3])
		p, q, r, s := factors[rows[0]], factors[rows[1]], factors[rows[2]], factors[rows[3]]
		for j, sum := range sums {
			sums[j] = sum + p*a[j] + q*b[j] + r*c[j] + s*d[j]
		}
	}
	for _, k := range rows {
		for j, weight := range row(k) {
			sums[j] += factors[k] * weight
		}
	}
}

// along maps each line of t along an axis to a line of the given length.
func along(m *memory, t Tensor, axis int, kind Type, length int, f func(dst, line []float64)) Tensor {
	out := m.tensor(kind, resized(t.Shape, axis, length))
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
	return func(m *memory, in []Tensor, a Attributes) Tensor {
		axes, _ := a["axes"].([]int)
		if len(in) > 1 {
			axes = in[1].ints()
		}
		if len(axes) != 1 {
			panic("only one axis is supported")
		}
		axis := wrap(axes[0], len(in[0].Shape))
		return squeezed(along(m, in[0], axis, in[0].Type, 1, func(dst, line []float64) {
			dst[0] = start
			for _, value := range line {
				dst[0] = f(dst[0], value)
			}
		}), axis, a)
	}
}

func argMax(m *memory, in []Tensor, a Attributes) Tensor {
	axis := a.axis(in[0], 0)
	return squeezed(along(m, in[0], axis, Int64, 1, func(dst, line []float64) {
		dst[0] = float64(max(slices.Index(line, slices.Max(line)), 0))
	}), axis, a)
}

func cumSum(m *memory, in []Tensor, _ Attributes) Tensor {
	axis := wrap(in[1].ints()[0], len(in[0].Shape))
	return along(m, in[0], axis, in[0].Type, in[0].Shape[axis], func(dst, line []float64) {
		total := 0.0
		for i, value := range line {
			total += value
			dst[i] = total
		}
	})
}

func topK(m *memory, t Tensor, count, axis int) []Tensor {
	order := make([]float64, t.Shape[axis])
	positions := along(m, t, axis, Int64, count, func(dst, line []float64) {
		for i := range order {
			order[i] = float64(i)
		}
		slices.SortStableFunc(order, func(a, b float64) int { return cmp.Compare(line[int(b)], line[int(a)]) })
		copy(dst, order)
	})
	return []Tensor{gatherElements(m, []Tensor{t, positions}, Attributes{"axis": axis}), positions}
}
