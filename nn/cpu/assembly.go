//go:build (amd64 || arm64) && !purego

package cpu

// assembly checks bounds and handles edges for the generated code of one vector width.
type assembly struct {
	// A vector holds 1<<laneBits floats. NEON's is a pair of registers.
	laneBits uint
	// panels[v-1] is v vectors wide. Those wider than panelVectors are for a single row.
	panels       [rowVectors]panelFunc
	panelVectors int
	// sparse has panels of only some widths, among them the widest.
	sparse [rowVectors]panelFunc
	// tiles transposes 8x8 tiles, going down src and along dst. Steps are in bytes.
	tiles     func(dst, src *float32, dstRow, srcRow, tiles int)
	squares   func(values *float32, blocks int) float32
	adamLines func(parameters, gradient, mean, variance, factors *float32, lines int)
}

// panelFunc computes a few columns of a [product] with rows and depth of at least 1.
// Steps are in bytes. It loads whole vectors from b, start and gate, but a mask that is
// not nil limits the store of each row's last vector.
type panelFunc func(c, a, b, start, gate *float32, mask *int32, rows, depth, cRow, aRow, aCol, bRow, startRow int, relu bool)

const (
	rowVectors  = 8
	floatBytes  = 4
	squareBlock = 4 * lineFloats
	tileSide    = 8
	// A shallow product is bound by its stores, which go faster along rows than down columns.
	shallowDepth, shallowCols = 16, 4 * lineFloats
)

var (
	zeros [rowVectors * lineFloats]float32
	// A vector loaded from masks[lineFloats-n] has its first n lanes set.
	masks = [2 * lineFloats]int32{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}
)

func (s *assembly) kernel(name string) *kernel {
	return &kernel{
		name:       name,
		panelCols:  s.panelVectors << s.laneBits,
		sparseCols: rowVectors << s.laneBits,
		multiply:   s.multiply,
		transpose:  s.transpose,
		sumSquares: s.sumSquares,
		adam:       s.adam,
	}
}

func (s *assembly) multiply(p *product) {
	if p.depth == 0 {
		multiplyPortable(p)
		return
	}
	laneBits := s.laneBits & 7 // The mask spares the compiler's test for a long shift.
	lanes, lastRow := 1<<laneBits, p.rows-1
	vectors := (p.cols + lanes - 1) >> laneBits
	loaded := vectors << laneBits

	// Stores stay within the length of a slice, and loads within its capacity.
	_ = p.c.data[lastRow*p.c.rowStep+p.cols-1]
	_ = p.a.data[lastRow*p.a.rowStep+(p.depth-1)*p.a.colStep]
	_ = p.b.data[:(p.depth-1)*p.b.rowStep+loaded]
	start, startRow := &zeros[0], 0
	if len(p.start.data) > 0 {
		_ = p.start.data[:lastRow*p.start.rowStep+loaded]
		startRow = p.start.rowStep
	}
	if len(p.gate) > 0 {
		_ = p.gate[:lastRow*p.c.rowStep+loaded]
	}

	widest := s.panelVectors
	sparse := p.sparse && p.depth == sparseDepth && p.a.colStep == 1 && vectors <= rowVectors && s.sparse[vectors-1] != nil
	switch {
	case p.rows == 1 || sparse:
		widest = rowVectors
	case p.depth <= shallowDepth && p.cols >= 2*shallowCols:
		widest = shallowCols >> laneBits
	}
	for j := 0; vectors > 0; {
		width := min(vectors, widest)
		if vectors == widest+1 {
			// A last panel of one vector would run at half speed.
			width = (vectors + 1) / 2
		}
		vectors -= width
		var gate *float32
		var mask *int32
		if len(p.start.data) > 0 {
			start = &p.start.data[j]
		}
		if len(p.gate) > 0 {
			gate = &p.gate[j]
		}
		if vectors == 0 && loaded > p.cols {
			mask = &masks[lineFloats-p.cols&(lanes-1)]
		}
		panel := s.panels[width-1]
		if sparse {
			panel = s.sparse[width-1]
		}
		panel(&p.c.data[j], &p.a.data[0], &p.b.data[j], start, gate, mask, p.rows, p.depth,
			floatBytes*p.c.rowStep, floatBytes*p.a.rowStep, floatBytes*p.a.colStep,
			floatBytes*p.b.rowStep, floatBytes*startRow, p.relu)
		j += width << laneBits
	}
}

// transpose covers ragged edges with tiles that overlap their neighbours.
func (s *assembly) transpose(dst, src []float32, dstStep, srcStep, rows, cols int) {
	if rows < tileSide || cols < tileSide {
		transposePortable(dst, src, dstStep, srcStep, rows, cols)
		return
	}
	_, _ = dst[(cols-1)*dstStep+rows-1], src[(rows-1)*srcStep+cols-1]
	// A band is few enough rows that the other half of each cache line is still there
	// for the next column of tiles.
	const bandRows = 64
	for first := 0; first < rows; {
		tiles := min(bandRows, rows-first) / tileSide
		if tiles == 0 {
			first, tiles = rows-tileSide, 1
		}
		for j := 0; j < cols; j += tileSide {
			col := min(j, cols-tileSide)
			s.tiles(&dst[col*dstStep+first], &src[first*srcStep+col], floatBytes*dstStep, floatBytes*srcStep, tiles)
		}
		first += tiles * tileSide
	}
}

func (s *assembly) sumSquares(values []float32) float32 {
	blocks := len(values) / squareBlock
	total := sumSquaresPortable(values[blocks*squareBlock:])
	if blocks > 0 {
		total += s.squares(&values[0], blocks)
	}
	return total
}

func (s *assembly) adam(parameters, gradient, mean, variance []float32, f *adamFactors) {
	done := len(parameters) / lineFloats * lineFloats
	adamPortable(parameters[done:], gradient[done:], mean[done:], variance[done:], f)
	if done > 0 {
		s.adamLines(&parameters[0], &gradient[0], &mean[0], &variance[0], &f.clip, done/lineFloats)
	}
}
