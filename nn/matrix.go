package nn

import "fmt"

// Matrix is a view of a back end's buffer, stored row after row with no gaps.
type Matrix struct {
	Buffer             Buffer
	Offset, Rows, Cols int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(backend Backend, rows, cols int) Matrix {
	return Matrix{Buffer: backend.Alloc(rows * cols), Rows: rows, Cols: cols}
}

// Size is the number of elements.
func (m Matrix) Size() int { return m.Rows * m.Cols }

// Slice views the rows from first up to, but not including, end.
func (m Matrix) Slice(first, end int) Matrix {
	if first < 0 || end < first || end > m.Rows {
		panic(fmt.Sprintf("nn: rows %d to %d of %d", first, end, m.Rows))
	}
	return Matrix{Buffer: m.Buffer, Offset: m.Offset + first*m.Cols, Rows: end - first, Cols: m.Cols}
}

// Reshape views the same elements in another shape.
func (m Matrix) Reshape(rows, cols int) Matrix {
	if rows*cols != m.Size() {
		panic(fmt.Sprintf("nn: %dx%d viewed as %dx%d", m.Rows, m.Cols, rows, cols))
	}
	m.Rows, m.Cols = rows, cols
	return m
}
