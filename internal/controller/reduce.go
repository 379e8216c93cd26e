package controller

import (
	"math"
	"slices"
)

var reductions = map[string]operator{
	"ReduceSum": reduction(sum), "ReduceMean": reduction(mean), "ReduceLogSumExp": reduction(logSumExp),
	"ReduceMax": reduction(highest),
	"ReduceMin": reduction(func(line []float32) float64 { return float64(slices.Min(line)) }),
	"ReduceL2":  reduction(func(line []float32) float64 { return math.Sqrt(sumSquares(line)) }),
	"ReduceProd": reduction(func(line []float32) float64 {
		product := 1.0
		for _, x := range line {
			product *= float64(x)
		}
		return product
	}),
	"ReduceSumSquare": reduction(sumSquares),
	"ArgMax":          position(1), "ArgMin": position(-1),
	"LogSoftmax": logSoftmax,
	"Softmax":    func(c call) *value { return c.mapped(logSoftmax(c), math.Exp) },
}

func sum(line []float32) (total float64) {
	for _, x := range line {
		total += float64(x)
	}
	return total
}

func sumSquares(line []float32) (total float64) {
	for _, x := range line {
		total += float64(x) * float64(x)
	}
	return total
}

func highest(line []float32) float64 { return float64(slices.Max(line)) }

func mean(line []float32) float64 { return sum(line) / float64(len(line)) }

func logSumExp(line []float32) float64 {
	top, total := highest(line), 0.0
	for _, x := range line {
		total += math.Exp(float64(x) - top)
	}
	return top + math.Log(total)
}

// reduced applies f to the values along some axes, which stay with a length of 1 or go.
func (c *compiler) reduced(x *value, axes []int, keep bool, f func(line []float32) float64) *value {
	var shape, front, back []int
	length := 1
	for i, named := range marked(axes, len(x.shape)) {
		if !named {
			shape, front = append(shape, x.shape[i]), append(front, i)
			continue
		}
		if back, length = append(back, i), length*x.shape[i]; keep {
			shape = append(shape, 1)
		}
	}
	if order := slices.Concat(front, back); !slices.IsSorted(order) {
		x = c.transposed(x, order...)
	}
	c.spend(x.size)
	return c.emit(shape, func(r *Runner, out []float32) {
		for i := range out {
			out[i] = float32(f(r.at(x)[i*length:][:length]))
		}
	}, x).asWhole(x.whole)
}

func reduction(f func(line []float32) float64) operator {
	return func(c call) *value {
		axes := c.list(1, "axes")
		if len(axes) == 0 && attribute(c, "noop_with_empty_axes", 0) == 0 {
			axes = sequence(0, len(c.in[0].shape), 1)
		}
		return c.reduced(c.in[0], axes, attribute(c, "keepdims", 1) != 0, f)
	}
}

// position finds the largest value, or with a negative sign the smallest.
func position(sign float32) operator {
	return func(c call) *value {
		last := attribute(c, "select_last_index", 0) != 0
		return c.reduced(c.in[0], []int{c.axis(0)}, attribute(c, "keepdims", 1) != 0, func(line []float32) float64 {
			best := 0
			for i, x := range line {
				if sign*x > sign*line[best] || last && x == line[best] {
					best = i
				}
			}
			return float64(best)
		}).asWhole(true)
	}
}

func logSoftmax(c call) *value {
	x := c.in[0]
	var axes []int
	if c.opset >= 13 {
		axes = []int{c.axis(-1)}
	} else {
		axes = sequence(c.axis(min(1, len(x.shape)-1)), len(x.shape), 1)
	}
	// Taking the largest off first keeps the precision of large scores.
	x = c.combined(x, c.reduced(x, axes, true, highest), subtract)
	return c.combined(x, c.reduced(x, axes, true, logSumExp), subtract)
}
