package cpu

import "math"

func portableKernel() *kernel {
	return &kernel{
		name:       "portable",
		panelCols:  blockCols,
		multiply:   multiplyPortable,
		transpose:  transposePortable,
		sumSquares: sumSquaresPortable,
		adam:       adamPortable,
	}
}

func multiplyPortable(p *product) {
	for i := range p.rows {
		c := p.c.from(i, 0)[:p.cols]
		if len(p.start.data) == 0 {
			clear(c)
		}
		copy(c, p.start.from(i, 0))
		addRows(c, p.a.from(i, 0), p.b.data, p.a.colStep, p.b.rowStep, p.depth)
		if p.relu {
			for j, value := range c {
				c[j] = max(value, 0)
			}
		}
		if len(p.gate) > 0 {
			for j, gate := range p.gate[i*p.c.rowStep:][:len(c)] {
				if gate <= 0 {
					c[j] = 0
				}
			}
		}
	}
}

// addRows adds to c the rows of b, each times an element of a. It takes four at a
// time to spare loads and stores of c.
func addRows(c, a, b []float32, aStep, bStep, depth int) {
	k := 0
	for ; k+4 <= depth; k += 4 {
		a0, a1, a2, a3 := a[k*aStep], a[(k+1)*aStep], a[(k+2)*aStep], a[(k+3)*aStep]
		b0, b1 := b[k*bStep:][:len(c)], b[(k+1)*bStep:][:len(c)]
		b2, b3 := b[(k+2)*bStep:][:len(c)], b[(k+3)*bStep:][:len(c)]
		for j := range c {
			c[j] = c[j] + a0*b0[j] + a1*b1[j] + a2*b2[j] + a3*b3[j]
		}
	}
	for ; k < depth; k++ {
		a0, b0 := a[k*aStep], b[k*bStep:][:len(c)]
		for j := range c {
			c[j] += a0 * b0[j]
		}
	}
}

func transposePortable(dst, src []float32, dstStep, srcStep, rows, cols int) {
	// The inner loop takes the longer side.
	dstInner, srcInner := dstStep, 1
	dstOuter, srcOuter := 1, srcStep
	if rows > cols {
		rows, cols = cols, rows
		dstInner, srcInner, dstOuter, srcOuter = dstOuter, srcOuter, dstInner, srcInner
	}
	for i := range rows {
		to, from := i*dstOuter, i*srcOuter
		for range cols {
			dst[to] = src[from]
			to, from = to+dstInner, from+srcInner
		}
	}
}

func sumSquaresPortable(values []float32) float32 {
	var sum float64
	for _, value := range values {
		sum += float64(value) * float64(value)
	}
	return float32(sum)
}

// adamPortable also serves the vector kernels, so its conversions keep arm64 from fusing.
func adamPortable(parameters, gradient, mean, variance []float32, f *adamFactors) {
	for i := range parameters {
		g := flush(gradient[i]*f.clip, f.leastGradient)
		m := flush(float32(f.beta1*mean[i])+float32(f.rest1*g), f.leastMoment)
		v := flush(float32(f.beta2*variance[i])+float32(f.rest2*g*g), f.leastMoment)
		mean[i], variance[i] = m, v
		parameters[i] -= float32(f.rate * (m / (float32(math.Sqrt(float64(v))) + f.epsilon)))
	}
}

func flush(value, least float32) float32 {
	if abs(value) < least {
		return 0
	}
	return value
}

func abs(value float32) float32 { return math.Float32frombits(math.Float32bits(value) &^ (1 << 31)) }
