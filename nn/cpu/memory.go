package cpu

import (
	"fmt"
	"unsafe"

	"github.com/gauntlet/gauntlet/nn"
)

// lineFloats is the length of a cache line, and of the widest vector.
const lineFloats = 16

// allocate returns zeros that start on a cache line and have a line of spare capacity,
// so that kernels may load, though never store, a whole vector at the end of a row.
func allocate(size int) []float32 {
	data := make([]float32, size+2*lineFloats)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) / 4 % lineFloats)
	return data[skip : skip+size]
}

type buffer struct{ data []float32 }

// floats returns the elements of m, and panics if they are not all inside its buffer.
func floats(m *nn.Matrix) []float32 {
	data := m.Buffer.(*buffer).data
	end := m.Offset + m.Rows*m.Cols
	if m.Rows|m.Cols < 0 || end > len(data) {
		panic("cpu: a matrix reaches outside its buffer")
	}
	return data[m.Offset:end]
}

// shaped is floats for a matrix that must be rows x cols.
func shaped(m *nn.Matrix, rows, cols int) []float32 {
	if m.Rows != rows || m.Cols != cols {
		panic(fmt.Sprintf("cpu: got a %dx%d matrix, want %dx%d", m.Rows, m.Cols, rows, cols))
	}
	return floats(m)
}

// scratch is working memory that grows to the largest size asked of it.
type scratch []float32

func (s *scratch) take(size int) []float32 {
	if len(*s) < size {
		*s = allocate(size)
	}
	return (*s)[:size]
}

// Alloc implements [nn.Backend].
func (b *Backend) Alloc(size int) nn.Buffer { return &buffer{allocate(size)} }

// Elements returns the memory of m, for callers that also compute in it.
func Elements(m nn.Matrix) []float32 { return floats(&m) }

// Upload implements [nn.Backend].
func (b *Backend) Upload(dst nn.Matrix, src []float32) { copyAll(floats(&dst), src) }

// Download implements [nn.Backend].
func (b *Backend) Download(dst []float32, src nn.Matrix) { copyAll(dst, floats(&src)) }

// Copy implements [nn.Backend].
func (b *Backend) Copy(dst, src nn.Matrix) { copy(shaped(&dst, src.Rows, src.Cols), floats(&src)) }

func copyAll(dst, src []float32) {
	if len(dst) != len(src) {
		panic(fmt.Sprintf("cpu: copy of %d values into %d", len(src), len(dst)))
	}
	copy(dst, src)
}
