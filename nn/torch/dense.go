package torch

import (
	"fmt"

	"github.com/gauntlet/gauntlet/nn"
)

var (
	opLinear   = aten("linear", "out")
	opReLU     = aten("relu_", "")
	opSign     = aten("sign", "out")
	opMultiply = aten("mul", "out")
)

// Dense implements [nn.Backend].
func (b *Backend) Dense(y, x, w, bias nn.Matrix, activation nn.Activation) {
	mustBe(x, y.Rows, x.Cols)
	mustBe(w, x.Cols, y.Cols)
	mustBe(bias, bias.Rows, y.Cols)
	if bias.Rows != y.Rows && (bias.Rows == 0 || y.Rows%bias.Rows != 0) {
		panic(fmt.Sprintf("torch: %d rows cannot share %d biases equally", y.Rows, bias.Rows))
	}
	if y.Size() > 0 {
		b.enqueue((*device).dense, y, x, w, bias).activation = activation
	}
}

func (d *device) dense(j *job) {
	y, x, w, bias := j.operands[0], j.operands[1], j.operands[2], j.operands[3]
	result := d.matrix(y)
	start := result
	if bias.Rows == 1 && x.Cols > 0 {
		start = d.flat(bias)
	} else {
		run, cols := y.Rows/bias.Rows, y.Cols
		d.copy(d.viewOf(y, bias.Rows, run*cols, run, cols, cols, 1), d.viewOf(bias, bias.Rows, cols, 1, cols, cols, 1))
	}
	if x.Cols > 0 {
		d.dispatch(opLinear, d.lend(d.matrix(x)), d.lend(d.transposed(w)), d.some(d.lend(start)), d.lend(result))
	}
	if j.activation == nn.ReLU {
		d.apply(opReLU, result)
	}
}

// WeightGradient implements [nn.Backend].
func (b *Backend) WeightGradient(dw, db, x, dy nn.Matrix) {
	mustBe(dy, x.Rows, dy.Cols)
	mustBe(dw, x.Cols, dy.Cols)
	mustBe(db, 1, dy.Cols)
	b.enqueue((*device).weightGradient, dw, db, x, dy)
}

func (d *device) weightGradient(j *job) {
	dw, db, x, dy := j.operands[0], j.operands[1], j.operands[2], d.matrix(j.operands[3])
	if dw.Size() > 0 {
		d.product(d.matrix(dw), d.transposed(x), dy)
	}
	// A product with a row of ones takes one call, where a sum takes seven.
	d.product(d.matrix(db), d.rowOfOnes(x.Rows), dy)
}

func (d *device) rowOfOnes(size int) tensor {
	before := d.ones.storage
	row := d.take(&d.ones, 1, size)
	if d.ones.storage != before {
		d.fill(d.ones.storage.base, 1)
	}
	return d.matrix(row)
}

// InputGradient implements [nn.Backend].
func (b *Backend) InputGradient(dx, dy, w, x nn.Matrix, activation nn.Activation) {
	mustBe(dy, dx.Rows, dy.Cols)
	mustBe(w, dx.Cols, dy.Cols)
	if activation == nn.ReLU {
		mustMatch(dx, x)
	} else {
		x = dx
	}
	if dx.Size() > 0 {
		b.enqueue((*device).inputGradient, dx, dy, w, x).activation = activation
	}
}

func (d *device) inputGradient(j *job) {
	dx, dy, w, x := d.matrix(j.operands[0]), j.operands[1], j.operands[2], j.operands[3]
	d.product(dx, d.matrix(dy), d.transposed(w))
	if j.activation == nn.ReLU {
		slope := d.matrix(d.take(&d.floats, x.Rows, x.Cols))
		d.apply(opSign, d.matrix(x), slope)
		d.apply(opMultiply, dx, slope, dx)
	}
}
