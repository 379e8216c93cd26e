package cpu

const (
	// blockDepth x blockCols of b stay in the second-level cache while blockRows of a
	// pass over them, a strip at a time.
	blockRows  = 1056
	blockCols  = 256
	blockDepth = 512
	stripRows  = 64
	// rowUnit is a multiple of the height of every register tile.
	rowUnit = 24
	// smallOperand is the size of an operand that stays cached however it is laid out.
	smallOperand = 32 << 10
	// firstCache is the floats that the smallest first-level cache holds.
	firstCache = 8 << 10
	// leastPackedRows is the number of rows that pays for copying b into panels.
	leastPackedRows = 128
)

func (p *product) needsNoBlocking() bool {
	return p.depth == 0 ||
		p.b.colStep == 1 && max(p.rows, p.cols)*p.depth <= smallOperand && p.rows*p.cols <= 4*smallOperand
}

// blocker computes one block of a product in pieces that suit the caches.
type blocker struct {
	kernel *kernel
	// block is cut along its depth into slabs, and those into a strip of rows by a panel of columns.
	block, slab, piece product
	panels, strip      scratch
}

func (w *blocker) multiplyBlock() {
	block, slab := &w.block, &w.slab
	depth := evenPiece(block.depth, blockDepth, lineFloats)
	if block.sparse {
		depth = sparseDepth
	}
	for k := 0; k < block.depth; k += depth {
		*slab = *block
		slab.depth = min(depth, block.depth-k)
		slab.a.data, slab.b.data = block.a.from(0, k), block.b.from(k, 0)
		if k > 0 {
			slab.start = block.c
		}
		if k+depth < block.depth {
			slab.relu, slab.gate = false, nil
		}
		w.multiplySlab()
	}
}

// plan says how wide the slab's panels are, and whether to pack b and to flip a.
func (w *blocker) plan() (panelCols int, pack, flip bool) {
	a, b := &w.slab.a, &w.slab.b
	if w.slab.sparse {
		return w.kernel.sparseCols, b.colStep != 1 || b.rowStep*sparseDepth > firstCache, a.colStep != 1
	}
	// Walking down the columns of a large matrix would use few of the cache's sets.
	manyPanels := w.slab.cols > w.kernel.panelCols
	flip = manyPanels && a.colStep > 1 && a.colStep*w.slab.depth > smallOperand
	if b.colStep != 1 || manyPanels && w.slab.rows >= leastPackedRows && b.rowStep*w.slab.depth > 2*smallOperand {
		return w.kernel.panelCols, true, flip
	}
	return w.slab.cols, false, flip
}

func (w *blocker) multiplySlab() {
	slab, piece := &w.slab, &w.piece
	panelCols, pack, flip := w.plan()
	var panels []float32
	if pack {
		panels = w.panels.take(divideUp(slab.cols, panelCols) * panelCols * slab.depth)
	}
	stripStep := slab.depth + lineFloats
	rows := evenPiece(slab.rows, stripRows, rowUnit)
	if slab.sparse {
		// Each strip brings every panel into the first-level cache again.
		rows = evenPiece(slab.rows, 2*stripRows, rowUnit)
	}
	for i := 0; i < slab.rows; i += rows {
		var strip []float32
		if flip {
			strip = w.strip.take(rows * stripStep)
			w.kernel.transpose(strip, slab.a.from(i, 0), stripStep, slab.a.colStep, slab.depth, min(rows, slab.rows-i))
		}
		for j := 0; j < slab.cols; j += panelCols {
			piece.crop(slab, i, j, rows, panelCols)
			if flip {
				piece.a.set(strip, stripStep, 1)
			}
			if pack {
				if i == 0 {
					w.packPanel(panels[j*slab.depth:], panelCols)
				}
				piece.b.set(panels[j*slab.depth:], panelCols, 1)
			}
			w.kernel.multiply(piece)
		}
	}
}

// packPanel copies the piece's b so that the kernel reads it in memory order.
func (w *blocker) packPanel(panel []float32, width int) {
	b, cols, depth := &w.piece.b, w.piece.cols, w.piece.depth
	if b.colStep != 1 {
		w.kernel.transpose(panel, b.data, width, b.colStep, cols, depth)
		return
	}
	for k := range depth {
		copy(panel[k*width:][:cols], b.data[k*b.rowStep:])
	}
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// evenPiece returns the multiple of unit that cuts total into near-equal pieces of about limit.
func evenPiece(total, limit, unit int) int {
	return divideUp(divideUp(total, divideUp(total, limit)), unit) * unit
}
