package torch

import (
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

var (
	opAdam   = atenWithoutResult("_fused_adam_", "")
	opDot    = aten("dot", "out")
	opRoot   = aten("sqrt_", "")
	opDivide = aten("div", "out")
)

// lateStep is a count of updates at which libtorch's bias corrections are exactly one.
// The real ones go into the rate and epsilon, so no count has to reach the device.
const lateStep = 1e18

// Adam implements [nn.Backend].
func (b *Backend) Adam(parameters, gradient, mean, variance nn.Matrix, step nn.AdamStep) {
	mustMatch(parameters, gradient, mean, variance)
	if parameters.Size() > 0 {
		b.enqueue((*device).adam, parameters, gradient, mean, variance).adam = step
	}
	if b.device.place.cuda {
		// The GPU can work on this update while the caller prepares the next.
		b.flush()
	}
}

func (d *device) adam(j *job) {
	parameters, gradient, mean, variance := d.flat(j.operands[0]), d.flat(j.operands[1]), d.flat(j.operands[2]), d.flat(j.operands[3])
	step := j.adam
	if step.MaxGradientNorm > 0 {
		gradient = d.clipped(j.operands[1], float32(min(step.MaxGradientNorm, math.MaxFloat32)))
	}
	rate, epsilon := step.Corrected()
	const weightDecay, amsgrad, maximize = 0, no, no
	d.dispatch(opAdam,
		d.listOf(parameters), d.listOf(gradient), d.listOf(mean), d.listOf(variance), d.list(), d.listOf(d.constant(lateStep)),
		float(rate), float(step.Beta1), float(step.Beta2), float(weightDecay), float(epsilon), amsgrad, maximize, none, none)
}

// clipped returns gradient · limit / max(‖gradient‖, limit). The norm never leaves the device.
func (d *device) clipped(gradient nn.Matrix, limit float32) tensor {
	whole, factor := d.flat(gradient), d.viewOf(d.take(&d.norm, 1, 1))
	d.apply(opDot, whole, whole, factor)
	d.apply(opRoot, factor)
	d.apply(opMaximum, factor, d.constant(limit), factor)
	d.apply(opDivide, d.constant(limit), factor, factor)
	scaled := d.flat(d.take(&d.floats, gradient.Rows, gradient.Cols))
	d.apply(opMultiply, whole, factor, scaled)
	return scaled
}
