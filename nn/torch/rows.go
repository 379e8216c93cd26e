package torch

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

var (
	opSum     = aten("sum", "IntList_out")
	opMean    = aten("mean", "out")
	opGather  = aten("gather", "out")
	opScatter = aten("scatter_", "src")
	opWhere   = aten("where", "self_out")
	opArgmax  = aten("argmax", "out")
	opSoftmax = aten("_softmax", "out")
	opMaximum = aten("maximum", "out")
)

// Duel implements [nn.Backend].
func (b *Backend) Duel(q, y nn.Matrix) {
	mustBe(y, q.Rows, q.Cols+1)
	b.enqueue((*device).duel, q, y)
}

func (d *device) duel(j *job) {
	q := j.operands[0]
	advantages, value := d.split(j.operands[1])
	d.center(d.matrix(q), advantages, q.Rows)
	d.addProduct(d.matrix(q), value, d.constant(1))
}

// DuelGradient implements [nn.Backend].
func (b *Backend) DuelGradient(dy, dq nn.Matrix) {
	mustBe(dy, dq.Rows, dq.Cols+1)
	b.enqueue((*device).duelGradient, dy, dq)
}

func (d *device) duelGradient(j *job) {
	advantages, value := d.split(j.operands[0])
	dq := j.operands[1]
	d.center(advantages, d.matrix(dq), dq.Rows)
	d.reduceRows(opSum, value, d.matrix(dq))
}

// reduceRows sets the column dst to the sum or the mean of each row of src.
func (d *device) reduceRows(op *operator, dst, src tensor) {
	d.dispatch(op, d.lend(src), d.some(d.list(1)), yes, none, d.lend(dst))
}

// split views the last column of y apart from the others.
func (d *device) split(y nn.Matrix) (others, last tensor) {
	others = d.viewOf(y, y.Rows, y.Cols, y.Cols-1, 1)
	y.Offset += y.Cols - 1
	return others, d.viewOf(y, y.Rows, y.Cols, 1, 1)
}

// center sets each row of dst to that of src less its mean.
func (d *device) center(dst, src tensor, rows int) {
	means := d.matrix(d.take(&d.floats, rows, 1))
	d.reduceRows(opMean, means, src)
	d.copy(dst, src)
	d.addProduct(dst, means, d.constant(-1))
}

// Gather implements [nn.Backend].
func (b *Backend) Gather(dst, src, index nn.Matrix) {
	mustHoldBlocks(src, dst, index)
	b.enqueue((*device).gather, dst, src, index)
}

func (d *device) gather(j *job) {
	dst, src, index := j.operands[0], j.operands[1], j.operands[2]
	width := dst.Cols
	d.dispatch(opGather, d.lend(d.blocks(src, width)), 1, d.lend(d.blockIndex(index, width)), no, d.lend(d.blocks(dst, width)))
}

// Scatter implements [nn.Backend].
func (b *Backend) Scatter(dst, src, index nn.Matrix) {
	mustHoldBlocks(dst, src, index)
	b.enqueue((*device).scatter, dst, src, index)
}

func (d *device) scatter(j *job) {
	dst, src, index := j.operands[0], j.operands[1], j.operands[2]
	width := src.Cols
	d.zero(d.flat(dst))
	d.dispatch(opScatter, d.lend(d.blocks(dst, width)), 1, d.lend(d.blockIndex(index, width)), d.lend(d.blocks(src, width)))
}

func mustHoldBlocks(all, picked, index nn.Matrix) {
	mustBe(all, picked.Rows, all.Cols)
	mustBe(index, picked.Rows, 1)
	if picked.Cols < 1 || picked.Cols > all.Cols {
		panic(fmt.Sprintf("torch: no block of width %d in %d columns", picked.Cols, all.Cols))
	}
}

func (d *device) blocks(m nn.Matrix, width int) tensor {
	return d.viewOf(m, m.Rows, m.Cols, m.Cols/width, width, width, 1)
}

// blockIndex turns index into integers on the device and repeats each across a block.
func (d *device) blockIndex(index nn.Matrix, width int) tensor {
	integers := d.take(&d.indices, index.Rows, 1)
	d.copy(d.matrix(integers), d.matrix(index))
	return d.viewOf(integers, index.Rows, 1, 1, 1, width, 0)
}

// MaskedArgmax implements [nn.Backend].
func (b *Backend) MaskedArgmax(index, values, mask nn.Matrix) {
	mustBe(index, values.Rows, 1)
	mustMatch(values, mask)
	b.enqueue((*device).maskedArgmax, index, values, mask)
}

func (d *device) maskedArgmax(j *job) {
	index, values, allowed := j.operands[0], j.operands[1], d.allowed(j.operands[2])
	ranked := d.matrix(d.take(&d.floats, values.Rows, values.Cols))
	// An allowed value of −∞ must still beat the masked ones.
	d.apply(opMaximum, d.matrix(values), d.constant(-math.MaxFloat32), ranked)
	d.apply(opWhere, allowed, ranked, d.minusInfinity(), ranked)
	integers := d.matrix(d.take(&d.indices, index.Rows, 1))
	d.dispatch(opArgmax, d.lend(ranked), d.some(1), yes, d.lend(integers))
	d.copy(d.matrix(index), integers)
}

// MaskedSoftmax implements [nn.Backend].
func (b *Backend) MaskedSoftmax(probabilities, logits, mask nn.Matrix) {
	mustMatch(probabilities, logits, mask)
	b.enqueue((*device).maskedSoftmax, probabilities, logits, mask)
}

func (d *device) maskedSoftmax(j *job) {
	probabilities, logits, allowed := d.matrix(j.operands[0]), j.operands[1], d.allowed(j.operands[2])
	masked := d.matrix(d.take(&d.floats, logits.Rows, logits.Cols))
	d.apply(opWhere, allowed, d.matrix(logits), d.minusInfinity(), masked)
	d.dispatch(opSoftmax, d.lend(masked), 1, no, d.lend(probabilities))
	// A row with nothing allowed has come out as NaN.
	d.apply(opWhere, allowed, probabilities, d.constant(0), probabilities)
}

// allowed turns a mask into booleans on the device.
func (d *device) allowed(mask nn.Matrix) tensor {
	flags := d.matrix(d.take(&d.flags, mask.Rows, mask.Cols))
	d.copy(flags, d.matrix(mask))
	return flags
}

func (d *device) minusInfinity() tensor { return d.constant(float32(math.Inf(-1))) }
