package cpu

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/nn"
)

// Duel implements [nn.Backend].
func (b *Backend) Duel(q, y nn.Matrix) {
	cols := q.Cols
	qs, ys := floats(&q), shaped(&y, q.Rows, cols+1)
	for i := range q.Rows {
		advantages, value := row(ys, i, cols+1)[:cols], ys[i*(cols+1)+cols]
		shiftInto(row(qs, i, cols), advantages, value-sum(advantages)/float32(cols))
	}
}

// DuelGradient implements [nn.Backend].
func (b *Backend) DuelGradient(dy, dq nn.Matrix) {
	cols := dq.Cols
	dys, dqs := shaped(&dy, dq.Rows, cols+1), floats(&dq)
	for i := range dq.Rows {
		to, from := row(dys, i, cols+1), row(dqs, i, cols)
		to[cols] = sum(from)
		shiftInto(to, from, -to[cols]/float32(cols))
	}
}

// Gather implements [nn.Backend].
func (b *Backend) Gather(dst, src, index nn.Matrix) {
	to, from := floats(&dst), shaped(&src, dst.Rows, src.Cols)
	for i, number := range shaped(&index, dst.Rows, 1) {
		copyShort(row(to, i, dst.Cols), block(row(from, i, src.Cols), number, dst.Cols))
	}
}

// Scatter implements [nn.Backend].
func (b *Backend) Scatter(dst, src, index nn.Matrix) {
	to, from := floats(&dst), shaped(&src, dst.Rows, src.Cols)
	clear(to)
	for i, number := range shaped(&index, dst.Rows, 1) {
		copyShort(block(row(to, i, dst.Cols), number, src.Cols), row(from, i, src.Cols))
	}
}

// MaskedArgmax implements [nn.Backend].
func (b *Backend) MaskedArgmax(index, values, mask nn.Matrix) {
	rows, cols := values.Rows, values.Cols
	indices, all, masks := shaped(&index, rows, 1), floats(&values), shaped(&mask, rows, cols)
	for i := range indices {
		indices[i] = float32(argmax(row(all, i, cols), row(masks, i, cols)))
	}
}

// argmax counts NaN as the largest value, so that divergence is not hidden.
func argmax(values, mask []float32) int {
	best, bestRank := 0, int32(math.MinInt32)
	for j, value := range values {
		if r := rank(value); mask[j] != 0 && r > bestRank {
			best, bestRank = j, r
		}
	}
	return best
}

// rank orders floats as integers, with NaN last and both zeros equal.
func rank(value float32) int32 {
	if value != value {
		return math.MaxInt32
	}
	bits := int32(math.Float32bits(value))
	sign := bits >> 31
	return (bits&math.MaxInt32 ^ sign) - sign
}

// MaskedSoftmax implements [nn.Backend].
func (b *Backend) MaskedSoftmax(probabilities, logits, mask nn.Matrix) {
	rows, cols := logits.Rows, logits.Cols
	to, from, masks := shaped(&probabilities, rows, cols), floats(&logits), shaped(&mask, rows, cols)
	for i := range rows {
		softmax(row(to, i, cols), row(from, i, cols), row(masks, i, cols))
	}
}

func softmax(probabilities, logits, mask []float32) {
	largest := logits[argmax(logits, mask)]
	var total float64
	for j, logit := range logits {
		weight := 0.0
		if mask[j] != 0 {
			weight = math.Exp(float64(logit - largest))
		}
		probabilities[j] = float32(weight)
		total += weight
	}
	for j := range probabilities {
		if mask[j] != 0 {
			probabilities[j] /= float32(total)
		}
	}
}

func row(data []float32, i, cols int) []float32 { return data[i*cols:][:cols] }

func block(row []float32, number float32, width int) []float32 {
	if !(number >= 0 && number < float32(len(row))) || (int(number)+1)*width > len(row) {
		panic(blockError{number, width, len(row)})
	}
	return row[int(number)*width:][:width]
}

// blockError formats late, which leaves block cheap enough to inline.
type blockError struct {
	number      float32
	width, cols int
}

func (e blockError) Error() string {
	return fmt.Sprintf("cpu: no block %v of width %d in %d columns", e.number, e.width, e.cols)
}

// copyShort spares a call for the usual block, a single value.
func copyShort(dst, src []float32) {
	if len(src) == 1 {
		dst[0] = src[0]
		return
	}
	copy(dst, src)
}

func sum(values []float32) float32 {
	var total float32
	for _, value := range values {
		total += value
	}
	return total
}

func shiftInto(dst, src []float32, shift float32) {
	for j, value := range src {
		dst[j] = value + shift
	}
}
