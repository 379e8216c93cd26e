package torch

import "github.com/gauntlet/gauntlet/nn"

var (
	opAddProduct      = atenWithoutResult("_foreach_addcmul_", "Tensor")
	opSquared         = aten("mse_loss", "out")
	opSquaredGradient = aten("mse_loss_backward", "grad_input")
	opHuber           = aten("huber_loss", "out")
	opHuberGradient   = aten("huber_loss_backward", "out")
)

// addProduct adds left ⊙ right to dst, broadcasting them. This overload reads its factor
// from a tensor on the host, where addcmul would want a Scalar.
func (d *device) addProduct(dst, left, right tensor) {
	d.dispatch(opAddProduct, d.listOf(dst), d.listOf(left), d.listOf(right), d.lend(d.hostOne.base))
}

// MultiplyAdd implements [nn.Backend].
func (b *Backend) MultiplyAdd(dst, left, right, addend nn.Matrix) {
	mustMatch(dst, left, right, addend)
	if dst.Size() > 0 {
		b.enqueue((*device).multiplyAdd, dst, left, right, addend)
	}
}

func (d *device) multiplyAdd(j *job) {
	dst, left, right, addend := j.operands[0], j.operands[1], j.operands[2], j.operands[3]
	sum := dst
	if dst.Buffer == left.Buffer || dst.Buffer == right.Buffer {
		sum = d.take(&d.floats, dst.Rows, dst.Cols)
	}
	if sum != addend {
		d.copy(d.flat(sum), d.flat(addend))
	}
	d.addProduct(d.flat(sum), d.flat(left), d.flat(right))
	if sum != dst {
		d.copy(d.flat(dst), d.flat(sum))
	}
}

// Loss implements [nn.Backend].
func (b *Backend) Loss(value, gradient, prediction, target, weight nn.Matrix, loss nn.Loss) {
	mustBe(value, 1, 1)
	mustMatch(gradient, prediction, target, weight)
	b.enqueue((*device).loss, value, gradient, prediction, target, weight).loss = loss
}

func (d *device) loss(j *job) {
	mean, size := d.matrix(j.operands[0]), j.operands[1].Size()
	if size == 0 {
		d.zero(mean)
		return
	}
	gradient, prediction := d.flat(j.operands[1]), d.flat(j.operands[2])
	target, weight := d.flat(j.operands[3]), d.flat(j.operands[4])
	penalties := d.take(&d.floats, 1, size)
	penalty := d.flat(penalties)
	if j.loss == nn.Huber {
		d.dispatch(opHuber, d.lend(prediction), d.lend(target), unreduced, float(1), d.lend(penalty))
		d.dispatch(opHuberGradient, d.lend(weight), d.lend(prediction), d.lend(target), averaged, float(1), d.lend(gradient))
	} else {
		d.dispatch(opSquared, d.lend(prediction), d.lend(target), unreduced, d.lend(penalty))
		d.dispatch(opSquaredGradient, d.lend(weight), d.lend(prediction), d.lend(target), averaged, d.lend(gradient))
	}
	d.product(mean, d.matrix(penalties), d.matrix(j.operands[4].Reshape(size, 1)))
	d.apply(opDivide, mean, d.constant(float32(size)), mean)
}
