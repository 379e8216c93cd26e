package cpu

import (
	"fmt"

	"github.com/gauntlet/gauntlet/nn"
)

// narrowCols is the widest layer whose weight gradient is better computed transposed,
// because its own rows would leave most of each vector empty.
const narrowCols = 8

// Dense implements [nn.Backend].
func (b *Backend) Dense(y, x, w, bias nn.Matrix, activation nn.Activation) {
	rows, inputs, outputs := y.Rows, x.Cols, y.Cols
	p := b.team.begin(rows, outputs, inputs)
	p.c.set(floats(&y), outputs, 1)
	p.a.set(shaped(&x, rows, inputs), inputs, 1)
	p.b.set(shaped(&w, inputs, outputs), outputs, 1)
	p.start.set(shaped(&bias, bias.Rows, outputs), 0, 1)
	p.relu = activation == nn.ReLU
	switch {
	case bias.Rows == 1:
		b.team.multiply()
	case bias.Rows == rows:
		p.start.rowStep = outputs
		b.team.multiply()
	case bias.Rows == 0 || rows%bias.Rows != 0:
		panic(fmt.Sprintf("cpu: %d rows cannot share %d biases equally", rows, bias.Rows))
	default:
		p.rows = rows / bias.Rows
		for range bias.Rows {
			b.team.multiply()
			p.c.data, p.a.data = p.c.from(p.rows, 0), p.a.from(p.rows, 0)
			p.start.data = p.start.data[outputs:]
		}
	}
}

// WeightGradient implements [nn.Backend].
func (b *Backend) WeightGradient(dw, db, x, dy nn.Matrix) {
	rows, inputs, outputs := x.Rows, x.Cols, dy.Cols
	weights, xs, deltas := shaped(&dw, inputs, outputs), floats(&x), shaped(&dy, rows, outputs)
	if outputs <= narrowCols && inputs > 2*narrowCols {
		flipped := b.flipped.take(len(weights))
		b.multiplyTransposed(flipped, deltas, xs, outputs, inputs, rows)
		b.kernel.transpose(weights, flipped, outputs, inputs, outputs, inputs)
	} else {
		b.multiplyTransposed(weights, xs, deltas, inputs, outputs, rows)
	}

	// Column sums are a product with a row of ones.
	p := b.team.begin(1, outputs, rows)
	p.c.set(shaped(&db, 1, outputs), outputs, 1)
	p.a.set(b.one, 0, 0)
	p.b.set(deltas, outputs, 1)
	b.team.multiply()
}

// multiplyTransposed sets the rows x cols matrix c to leftᵀ·right.
func (b *Backend) multiplyTransposed(c, left, right []float32, rows, cols, depth int) {
	p := b.team.begin(rows, cols, depth)
	p.c.set(c, cols, 1)
	p.a.set(left, 1, rows)
	p.b.set(right, cols, 1)
	b.team.multiply()
}

// InputGradient implements [nn.Backend].
func (b *Backend) InputGradient(dx, dy, w, x nn.Matrix, activation nn.Activation) {
	rows, inputs, outputs := dx.Rows, dx.Cols, dy.Cols
	p := b.team.begin(rows, inputs, outputs)
	p.c.set(floats(&dx), inputs, 1)
	p.a.set(shaped(&dy, rows, outputs), outputs, 1)
	p.b.set(shaped(&w, inputs, outputs), 1, outputs)
	if activation == nn.ReLU {
		p.gate = shaped(&x, rows, inputs)
	}
	b.team.multiply()
}
