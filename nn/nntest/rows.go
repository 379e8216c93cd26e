package nntest

import "math"

func checkCopy(c *trial, s size) {
	dst, src := c.output(s.rows, s.cols), c.input(s.rows, s.cols)
	c.Copy(dst.Matrix, src.Matrix)
	c.expect("dst", dst, src.at)

	fresh := src.Matrix
	fresh.Buffer, fresh.Offset = c.Alloc(fresh.Size()), 0
	Near(c.t, "a new buffer", Values(c, fresh), make([]float32, fresh.Size()), 0)
}

func checkDuel(c *trial, s size) {
	rowSum := func(o *operand, i int) float64 { return sum(s.cols, func(j int) float64 { return o.at(i, j) }) }
	q, y := c.output(s.rows, s.cols), c.input(s.rows, s.cols+1)
	c.Duel(q.Matrix, y.Matrix)
	c.expect("q", q, func(i, j int) float64 { return y.at(i, s.cols) + y.at(i, j) - rowSum(y, i)/float64(s.cols) })

	dy, dq := c.output(s.rows, s.cols+1), c.input(s.rows, s.cols)
	c.DuelGradient(dy.Matrix, dq.Matrix)
	c.expect("dy", dy, func(i, j int) float64 {
		if j == s.cols {
			return rowSum(dq, i)
		}
		return dq.at(i, j) - rowSum(dq, i)/float64(s.cols)
	})
}

func checkGatherScatter(c *trial, s size) {
	width, index := s.inner, c.whole(s.rows, 1, s.cols)
	picked, all := c.output(s.rows, width), c.input(s.rows, s.cols*width)
	c.Gather(picked.Matrix, all.Matrix, index.Matrix)
	c.expect("gathered", picked, func(i, j int) float64 { return all.at(i, int(index.at(i, 0))*width+j) })

	spread, blocks := c.output(s.rows, s.cols*width), c.input(s.rows, width)
	c.Scatter(spread.Matrix, blocks.Matrix, index.Matrix)
	c.expect("scattered", spread, func(i, j int) float64 {
		if j/width != int(index.at(i, 0)) {
			return 0
		}
		return blocks.at(i, j%width)
	})
}

func checkMasked(c *trial, s size) {
	// Few distinct values make ties, and offsets this large overflow a careless softmax.
	for _, offset := range []int{-1000, -2, 1000} {
		values := c.matrix(s.rows, s.cols, func() float32 { return float32(offset + c.random.IntN(4)) })
		for _, mask := range []*operand{c.whole(s.rows, s.cols, 2), c.whole(s.rows, s.cols, 1)} {
			index, probabilities := c.output(s.rows, 1), c.output(s.rows, s.cols)
			c.MaskedArgmax(index.Matrix, values.Matrix, mask.Matrix)
			c.expect("index", index, func(i, _ int) float64 {
				best, largest := 0, math.Inf(-1)
				for j := range s.cols {
					if mask.at(i, j) == 1 && values.at(i, j) > largest {
						best, largest = j, values.at(i, j)
					}
				}
				return float64(best)
			})
			c.MaskedSoftmax(probabilities.Matrix, values.Matrix, mask.Matrix)
			c.expect("probabilities", probabilities, func(i, j int) float64 {
				if mask.at(i, j) == 0 {
					return 0
				}
				return 1 / sum(s.cols, func(k int) float64 { return mask.at(i, k) * math.Exp(values.at(i, k)-values.at(i, j)) })
			})
		}
	}
}
