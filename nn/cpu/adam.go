package cpu

import (
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

// adamFactors are the constants of one update. The assembly reads them in this order.
type adamFactors struct {
	clip          float32
	beta1, rest1  float32 // β₁ and 1 − β₁
	beta2, rest2  float32
	rate, epsilon float32 // with the bias corrections folded in
	// Smaller values become zero. The moments of a dead unit would otherwise decay
	// into denormal numbers, on which many processors are very slow.
	leastGradient, leastMoment float32
}

// clipEpsilon is what PyTorch's clip_grad_norm_ adds to the norm.
const clipEpsilon = 1e-6

// Adam implements [nn.Backend].
func (b *Backend) Adam(parameters, gradient, mean, variance nn.Matrix, step nn.AdamStep) {
	rows, cols := parameters.Rows, parameters.Cols
	g := shaped(&gradient, rows, cols)
	clip := 1.0
	if step.MaxGradientNorm > 0 {
		norm := math.Sqrt(float64(b.kernel.sumSquares(g)))
		clip = min(1, step.MaxGradientNorm/(norm+clipEpsilon))
	}
	rate, epsilon := step.Corrected()
	b.adam = adamFactors{
		clip:  float32(clip),
		beta1: float32(step.Beta1), rest1: float32(1 - step.Beta1),
		beta2: float32(step.Beta2), rest2: float32(1 - step.Beta2),
		rate:          float32(rate),
		epsilon:       float32(epsilon),
		leastGradient: 1e-15,
		leastMoment:   1e-33,
	}
	b.kernel.adam(floats(&parameters), g, shaped(&mean, rows, cols), shaped(&variance, rows, cols), &b.adam)
}
