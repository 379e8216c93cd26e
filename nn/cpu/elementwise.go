package cpu

import (
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

// MultiplyAdd implements [nn.Backend].
func (b *Backend) MultiplyAdd(dst, left, right, addend nn.Matrix) {
	rows, cols := dst.Rows, dst.Cols
	to, x, y, z := floats(&dst), shaped(&left, rows, cols), shaped(&right, rows, cols), shaped(&addend, rows, cols)
	for i := range to {
		to[i] = float32(x[i]*y[i]) + z[i] // The conversion keeps arm64 from fusing the two.
	}
}

// Loss implements [nn.Backend].
func (b *Backend) Loss(value, gradient, prediction, target, weight nn.Matrix, loss nn.Loss) {
	rows, cols := prediction.Rows, prediction.Cols
	predictions, targets := floats(&prediction), shaped(&target, rows, cols)
	gradients, weights := shaped(&gradient, rows, cols), shaped(&weight, rows, cols)
	share := 1 / float32(max(len(predictions), 1))
	var total float64
	for i, predicted := range predictions {
		e, w := predicted-targets[i], weights[i]
		penalty, slope := e*e, 2*e
		if loss == nn.Huber {
			slope = clampToUnit(e)
			penalty = slope * (e - slope/2)
		}
		total += float64(w * penalty)
		gradients[i] = w * slope * share
	}
	shaped(&value, 1, 1)[0] = float32(total) * share
}

// clampToUnit keeps NaN. It compares bits so that it compiles without a branch.
func clampToUnit(value float32) float32 {
	const sign, one, infinity = 1 << 31, 0x3f800000, 0x7f800000
	bits := math.Float32bits(value)
	if bits&^sign-one <= infinity-one {
		bits = bits&sign | one
	}
	return math.Float32frombits(bits)
}
