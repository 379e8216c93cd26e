// Package nn holds dense networks, their losses and their optimiser, written once
// over a small [Backend].
package nn

import "math"

// Backend computes on float32 matrices in its own memory. A whole update is made
// of these operations, so it need not leave the device. None of them allocates
// once warm. A back end serves one goroutine at a time.
//
// Indices and masks are matrices too: whole numbers, and 0 or 1. Mismatched shapes
// are the caller's bug and panic.
type Backend interface {
	// Name and Kernel say what computes, such as "cpu" and "avx512".
	Name() string
	Kernel() string

	// Alloc returns a buffer of zeros.
	Alloc(size int) Buffer
	// Upload and Download copy between a matrix and Go memory in row order.
	Upload(dst Matrix, src []float32)
	Download(dst []float32, src Matrix)
	Copy(dst, src Matrix)

	// Dense sets y = activation(x·w + bias). The rows of y fall into bias.Rows
	// equal runs, each with its own row of bias.
	Dense(y, x, w, bias Matrix, activation Activation)
	// WeightGradient sets dw = xᵀ·dy and db to the column sums of dy.
	WeightGradient(dw, db, x, dy Matrix)
	// InputGradient sets dx = (dy·wᵀ) ⊙ activation′, where x is the output of that activation.
	InputGradient(dx, dy, w, x Matrix, activation Activation)

	// Duel sets q[i,j] = y[i,last] + y[i,j] − mean(y[i,:last]); y has one more column than q.
	Duel(q, y Matrix)
	// DuelGradient turns a gradient of Duel's q into one of its y.
	DuelGradient(dy, dq Matrix)

	// Gather sets each row of dst to block number index[i] of that row of src, a
	// block being dst.Cols wide. Scatter is its gradient: it zeroes the other blocks.
	Gather(dst, src, index Matrix)
	Scatter(dst, src, index Matrix)
	// MaskedArgmax sets index[i] to the first column holding the largest value that
	// mask allows, or to 0 if it allows none.
	MaskedArgmax(index, values, mask Matrix)
	// MaskedSoftmax turns each row of logits into probabilities, 0 where masked.
	MaskedSoftmax(probabilities, logits, mask Matrix)
	// MultiplyAdd sets dst = a ⊙ b + c.
	MultiplyAdd(dst, a, b, c Matrix)

	// Loss sets the 1x1 value to the mean of weight ⊙ loss(prediction − target) over
	// all elements, and gradient to its gradient with respect to prediction.
	Loss(value, gradient, prediction, target, weight Matrix, loss Loss)
	// Adam updates parameters and both moments in place.
	Adam(parameters, gradient, mean, variance Matrix, step AdamStep)
}

// Buffer is a block of a back end's memory. Only that back end looks inside.
type Buffer any

// Activation is a layer's nonlinearity.
type Activation uint8

// The activations.
const (
	Linear Activation = iota
	ReLU
)

// Loss is a penalty on an error e.
type Loss uint8

const (
	// SquaredError is e².
	SquaredError Loss = iota
	// Huber is e²/2 up to |e| = 1, and |e| − 1/2 beyond.
	Huber
)

// AdamStep holds the numbers for one update by Adam (Kingma and Ba, 2015).
type AdamStep struct {
	LearningRate, Beta1, Beta2, Epsilon float64
	// Count numbers the update, from 1.
	Count int
	// MaxGradientNorm, if above zero, scales a longer gradient down to this length.
	MaxGradientNorm float64
}

// Corrected returns the learning rate and epsilon with the bias corrections folded in.
func (s AdamStep) Corrected() (rate, epsilon float64) {
	meanCorrection := 1 - power(s.Beta1, s.Count)
	rootCorrection := math.Sqrt(1 - power(s.Beta2, s.Count))
	return s.LearningRate * rootCorrection / meanCorrection, s.Epsilon * rootCorrection
}

// power is several times faster than math.Pow, which shows in a small network's update.
func power(base float64, exponent int) float64 {
	result := 1.0
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			result *= base
		}
		base *= base
	}
	return result
}
