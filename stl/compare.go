package stl

import (
	"math"
	"slices"
)

// batch works out comparisons over the newest samples, one operator at a time.
type batch struct {
	samples []float64
	stride  int
	// columns has each signal's place among a sample's values.
	columns []int
	// spare has room for a right operand at each depth.
	spare [][]float64
}

// resized keeps the values and, where it can, the memory.
func resized[T any](values []T, size int) []T {
	return slices.Grow(values, max(size-len(values), 0))[:size]
}

// compare writes a comparison's robustness at each sample. It is above zero just where the
// comparison holds, and infinite where a side is no number.
func (b *batch) compare(t *term, out []float64) {
	if t.left == nil {
		b.calculate(t.right, out, 0)
	} else {
		b.calculate(&term{operator: subtract, left: t.left, right: t.right}, out, 0)
	}
	switch t.operator {
	case equal:
		for i, value := range out {
			out[i] = -math.Abs(value)
		}
	case unequal:
		for i, value := range out {
			out[i] = math.Abs(value)
		}
	case nonzero, zero:
		for i, value := range out {
			if out[i] = -1; (value == 0) == (t.operator == zero) {
				out[i] = 1
			}
		}
	}
	atZero := 0.0
	if t.operator == atLeast || t.operator == equal {
		atZero = Barely
	}
	for i, value := range out {
		if value == 0 {
			out[i] = atZero
		} else if math.IsNaN(value) {
			out[i] = infinity
		}
	}
}

func (b *batch) calculate(t *term, out []float64, depth int) {
	switch t.operator {
	case constant:
		for i := range out {
			out[i] = t.value
		}
	case signal:
		values := b.samples[1+b.columns[t.signal]:]
		for i := range out {
			out[i] = values[i*b.stride]
		}
	case absolute:
		b.calculate(t.right, out, depth)
		for i, value := range out {
			out[i] = math.Abs(value)
		}
	case squareRoot:
		b.calculate(t.right, out, depth)
		for i, value := range out {
			out[i] = math.Sqrt(value)
		}
	default:
		b.calculate(t.left, out, depth)
		if depth == len(b.spare) {
			b.spare = append(b.spare, nil)
		}
		b.spare[depth] = resized(b.spare[depth], len(out))
		b.calculate(t.right, b.spare[depth], depth+1)
		combine(t.operator, out, out, b.spare[depth])
	}
}

func combine(o operator, out, left, right []float64) {
	left, right = left[:len(out)], right[:len(out)]
	switch o {
	case add:
		for i := range out {
			out[i] = left[i] + right[i]
		}
	case subtract:
		for i := range out {
			out[i] = left[i] - right[i]
		}
	case multiply:
		for i := range out {
			out[i] = left[i] * right[i]
		}
	case divide:
		for i := range out {
			out[i] = left[i] / right[i]
		}
	case power:
		for i := range out {
			out[i] = math.Pow(left[i], right[i])
		}
	case least, and:
		for i := range out {
			out[i] = min(left[i], right[i])
		}
	case greatest, or:
		for i := range out {
			out[i] = max(left[i], right[i])
		}
	}
}
