package cpu

//go:generate go run -C gen . -pkg cpu -out ../generated_amd64.s -stubs ../generated_amd64.go
//go:generate go run -C gen . -peak -pkg peak -out ../internal/peak/generated_amd64.s -stubs ../internal/peak/generated_amd64.go
//go:generate go run -C gen ./neon ../generated_arm64

// kernel is the set of inner loops written for one instruction set.
type kernel struct {
	name string
	// panelCols is how many columns of a product multiply takes in one sweep.
	panelCols int
	// sparseCols is panelCols for a sparse product, or 0 if the kernel gains nothing from zeros.
	sparseCols int
	// multiply needs p.b.colStep to be 1.
	multiply func(p *product)
	// transpose sets the cols x rows matrix dst from the rows x cols matrix src.
	transpose  func(dst, src []float32, dstStep, srcStep, rows, cols int)
	sumSquares func(values []float32) float32
	adam       func(parameters, gradient, mean, variance []float32, f *adamFactors)
}

// product describes c = start + a·b, where c is rows x cols and a is rows x depth.
// Only a and b may have a colStep other than 1.
type product struct {
	rows, cols, depth int
	c, a, b           view
	// start may be empty, for zeros.
	start view
	// gate, if not empty, is laid out like c and zeroes it where gate ≤ 0.
	gate []float32
	relu bool
	// sparse advises skipping the zeros of a, which changes no sum of finite numbers.
	sparse bool
}

// view is a matrix whose element i, j is data[i*rowStep+j*colStep].
type view struct {
	data             []float32
	rowStep, colStep int
}

// from returns the data from element i, j on, or nothing if there is no data.
func (v *view) from(i, j int) []float32 {
	if len(v.data) == 0 {
		return nil
	}
	return v.data[i*v.rowStep+j*v.colStep:]
}

// crop sets p to the block of whole that starts at i, j, cut off at whole's edges.
func (p *product) crop(whole *product, i, j, rows, cols int) {
	*p = *whole
	p.rows, p.cols = min(rows, whole.rows-i), min(cols, whole.cols-j)
	p.c.data, p.start.data = whole.c.from(i, j), whole.start.from(i, j)
	p.a.data, p.b.data = whole.a.from(i, 0), whole.b.from(0, j)
	if len(whole.gate) > 0 {
		p.gate = whole.gate[i*whole.c.rowStep+j:]
	}
}

// set assigns field by field. A literal would be built on the stack and copied with
// wider loads than the stores that made it, which stalls the processor.
func (v *view) set(data []float32, rowStep, colStep int) {
	v.data, v.rowStep, v.colStep = data, rowStep, colStep
}
