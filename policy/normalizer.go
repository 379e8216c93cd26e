package policy

import "math"

// Normalizer centres and scales values by the mean and spread of those it has seen.
// Declared bounds are no use for that: they are often missing, or far too wide.
type Normalizer struct {
	// Apply gives (value − Shift) × Scale. A field that has never varied has Scale 0.
	Shift, Scale []float32

	Count         float64
	Mean, Squares []float64
}

// normalLimit keeps an outlier from swamping a network.
const normalLimit = 10

// NewNormalizer returns a normalizer for size fields.
func NewNormalizer(size int) *Normalizer {
	return &Normalizer{
		Shift: make([]float32, size), Scale: make([]float32, size),
		Mean: make([]float64, size), Squares: make([]float64, size),
	}
}

// Continue takes over another's shift and scale, as if from so many values that further
// ones move them only slowly.
func (n *Normalizer) Continue(other *Normalizer) {
	n.Count = 1e6
	for i, scale := range other.Scale {
		if n.Shift[i], n.Scale[i], n.Mean[i] = other.Shift[i], scale, float64(other.Shift[i]); scale > 0 {
			n.Squares[i] = n.Count / float64(scale) / float64(scale)
		}
	}
}

// Observe takes in one value of each field, by Welford's method.
func (n *Normalizer) Observe(values []float32) {
	n.Count++
	share := 1 / n.Count
	for i, value := range values {
		deviation := float64(value) - n.Mean[i]
		n.Mean[i] += deviation * share
		n.Squares[i] += deviation * (float64(value) - n.Mean[i])
		n.Shift[i] = float32(n.Mean[i])
		if variance := n.Squares[i] * share; variance > 1e-60 {
			n.Scale[i] = float32(1 / math.Sqrt(variance))
		}
	}
}

// Apply writes the normalised values to dst.
func (n *Normalizer) Apply(dst, values []float32) {
	for i, shift := range n.Shift {
		value := (values[i] - shift) * n.Scale[i]
		// Branches, as min and max pay for handling NaN and signed zeros.
		if value > normalLimit {
			value = normalLimit
		} else if value < -normalLimit {
			value = -normalLimit
		}
		dst[i] = value
	}
}
