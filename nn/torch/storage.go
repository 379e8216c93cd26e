package torch

import (
	"fmt"

	"github.com/gauntlet/gauntlet/nn"
)

// storage is a flat tensor and the views that have been taken of it.
type storage struct {
	base  tensor
	views map[layout]tensor
}

// layout describes a view. Offset and strides count elements.
type layout struct {
	offset, rank   int64
	sizes, strides [3]int64
}

// maxViews bounds the views kept of one storage, whose batches may come in every size.
const maxViews = 256

func (d *device) allocate(empty function, where place, kind uintptr, size int) *storage {
	deviceType, index := d.lib.cpu, -1
	if where.cuda {
		deviceType, index = d.lib.cuda, where.index
	}
	d.layout = strided(0, max(size, 1), 1)
	sizes, strides := address(&d.layout.sizes), address(&d.layout.strides)
	if failed(d.status(empty, 1, sizes, strides, kind, deviceType, uintptr(index), address(&d.created))) {
		d.fail(fmt.Sprintf("an allocation of %d values", size))
	}
	s := &storage{base: tensor(d.created), views: map[layout]tensor{}}
	d.live.Store(s, nil)
	return s
}

// release may run on any thread, and twice. libtorch reuses a GPU's memory in the order
// of its stream, so kernels that are still to run are safe.
func (d *device) release(s *storage) {
	if _, live := d.live.LoadAndDelete(s); live {
		d.lib.dropViews(s)
		invoke(d.lib.deleteTensor.address, uintptr(s.base))
	}
}

func (l *library) dropViews(s *storage) {
	argument := make([]uintptr, 1)
	for _, view := range s.views {
		argument[0] = uintptr(view)
		invoke(l.deleteTensor.address, argument...)
	}
	clear(s.views)
}

// strided returns a layout, given a size and a stride for each dimension.
func strided(offset int, dimensions ...int) layout {
	l := layout{offset: int64(offset), rank: int64(len(dimensions) / 2)}
	for i := range l.rank {
		l.sizes[i], l.strides[i] = int64(dimensions[2*i]), int64(dimensions[2*i+1])
	}
	return l
}

// view returns a tensor that is valid until the job ends. libtorch does not check its bounds.
func (d *device) view(s *storage, offset int, dimensions ...int) tensor {
	d.layout = strided(offset, dimensions...)
	view, known := s.views[d.layout]
	if !known {
		sizes, strides := address(&d.layout.sizes), address(&d.layout.strides)
		view = tensor(d.create(d.lib.reinterpret, uintptr(s.base), uintptr(d.layout.rank), sizes, strides, uintptr(offset)))
		s.views[d.layout] = view
		if len(s.views) == maxViews {
			d.crowded = append(d.crowded, s)
		}
	}
	return view
}

// viewOf is view from the first element of m.
func (d *device) viewOf(m nn.Matrix, dimensions ...int) tensor {
	return d.view(m.Buffer.(*buffer).storage, m.Offset, dimensions...)
}

func (d *device) matrix(m nn.Matrix) tensor     { return d.viewOf(m, m.Rows, m.Cols, m.Cols, 1) }
func (d *device) transposed(m nn.Matrix) tensor { return d.viewOf(m, m.Cols, 1, m.Rows, m.Cols) }
func (d *device) flat(m nn.Matrix) tensor       { return d.viewOf(m, m.Size(), 1) }

// scratch is working memory that grows to the largest size asked of it.
type scratch struct {
	buffer
	kind uintptr
}

// take ends the life of the views that s gave before.
func (d *device) take(s *scratch, rows, cols int) nn.Matrix {
	if size := rows * cols; s.storage == nil || s.size < size {
		grown := d.allocate(d.lib.empty, d.place, s.kind, size)
		d.release(s.storage)
		s.storage, s.size = grown, size
	}
	return nn.Matrix{Buffer: &s.buffer, Rows: rows, Cols: cols}
}

// constant returns a tensor of no dimensions on the device. It is kept for good.
func (d *device) constant(number float32) tensor {
	s, known := d.constants[number]
	if !known {
		s = d.allocate(d.lib.empty, d.place, d.lib.float32, 1)
		d.fill(s.base, number)
		d.constants[number] = s
	}
	return d.view(s, 0)
}
