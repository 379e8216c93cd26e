package cpu

import "math"

// ReLU zeroes half or more of the activations and of their gradients. A kernel that
// skips those loads a vector of b for every multiplication, so it wins only while a
// panel of b, sparseDepth x sparseCols, stays in the first-level cache.
const (
	sparseDepth = 64
	// leastSparseRows pays for bringing each panel into that cache.
	leastSparseRows = 24
	// leastSparseCols is the width of the narrowest sparse panel, and of the usual small layer.
	leastSparseCols = 64
	zeroSamples     = 128
	leastZeros      = zeroSamples * 3 / 8
)

func (k *kernel) suitsSparse(p *product) bool {
	return p.rows >= leastSparseRows && p.depth >= sparseDepth && k.sparseCols > 0 && (p.cols >= k.sparseCols || p.cols == leastSparseCols)
}

// hasManyZeros samples a along a diagonal, which meets many rows and many columns.
func (p *product) hasManyZeros() bool {
	count, i, k := 0, 0, 0
	for range zeroSamples {
		// Counting by bits avoids a branch that cannot be predicted.
		count += int((math.Float32bits(p.a.data[i*p.a.rowStep+k*p.a.colStep])&math.MaxInt32 - 1) >> 31)
		if i++; i == p.rows {
			i = 0
		}
		if k++; k == p.depth {
			k = 0
		}
	}
	return count >= leastZeros
}
