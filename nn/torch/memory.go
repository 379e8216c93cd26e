package torch

import (
	"fmt"
	"runtime"

	"github.com/gauntlet/gauntlet/nn"
)

type buffer struct {
	storage *storage
	size    int
	owner   *Backend
}

func (b *Backend) checkBounds(m nn.Matrix) {
	memory, ours := m.Buffer.(*buffer)
	if !ours || memory.owner != b {
		panic("torch: a matrix belongs to another back end")
	}
	if m.Offset|m.Rows|m.Cols < 0 || m.Offset+m.Size() > memory.size {
		panic("torch: a matrix reaches outside its buffer")
	}
}

// Alloc implements [nn.Backend].
func (b *Backend) Alloc(size int) nn.Buffer {
	memory := &buffer{size: size, owner: b}
	b.enqueue(func(d *device, _ *job) {
		memory.storage = d.allocate(d.lib.empty, d.place, d.lib.float32, size)
		d.zero(memory.storage.base)
	})
	b.flush()
	runtime.AddCleanup(memory, b.device.release, memory.storage)
	return memory
}

// Upload implements [nn.Backend]. It stages src, so the caller may change it at once.
func (b *Backend) Upload(dst nn.Matrix, src []float32) {
	mustHold(dst, src)
	if !b.device.place.cuda && len(b.queue) == 0 {
		b.staged = 0
	}
	for first := 0; first < len(src); first += stagingSize {
		part := stretch(dst, first)
		if b.staged+part.Cols > stagingSize {
			b.fetch(nn.Matrix{Buffer: dst.Buffer, Rows: 1, Cols: 1})
		}
		b.enqueue((*device).upload, part).staged = b.staged
		b.staged += copy(b.staging()[b.staged:], src[first:][:part.Cols])
	}
}

func (d *device) upload(j *job) {
	dst := j.operands[0]
	d.copy(d.flat(dst), d.view(d.staging, j.staged, dst.Size(), 1))
}

// Download implements [nn.Backend]. It waits for all earlier operations.
func (b *Backend) Download(dst []float32, src nn.Matrix) {
	mustHold(src, dst)
	for first := 0; first < len(dst); first += stagingSize {
		copy(dst[first:], b.fetch(stretch(src, first)))
	}
}

// fetch brings m to the start of the staging area. Earlier uploads have left it by then,
// because the device works in order, so all of it is free afterwards.
func (b *Backend) fetch(m nn.Matrix) []float32 {
	b.enqueue((*device).download, m)
	b.flush()
	b.staged = 0
	return b.staging()[:m.Size()]
}

func (d *device) download(j *job) {
	const blocking = 0
	src := j.operands[0]
	d.call(d.lib.copy, uintptr(d.view(d.staging, 0, src.Size(), 1)), uintptr(d.flat(src)), blocking)
}

func (b *Backend) staging() []float32 {
	b.mustBeOpen()
	return b.device.stagingFloats
}

// stretch returns as many elements of m, from first on, as the staging area holds.
func stretch(m nn.Matrix, first int) nn.Matrix {
	return nn.Matrix{Buffer: m.Buffer, Offset: m.Offset + first, Rows: 1, Cols: min(m.Size()-first, stagingSize)}
}

func mustHold(m nn.Matrix, values []float32) {
	if m.Size() != len(values) {
		panic(fmt.Sprintf("torch: %d values for a %dx%d matrix", len(values), m.Rows, m.Cols))
	}
}

// Copy implements [nn.Backend].
func (b *Backend) Copy(dst, src nn.Matrix) {
	mustMatch(dst, src)
	b.enqueue((*device).copyMatrix, dst, src)
}

func (d *device) copyMatrix(j *job) {
	dst, src := j.operands[0], j.operands[1]
	from := d.flat(src)
	if dst.Buffer == src.Buffer {
		// libtorch refuses a copy between stretches that overlap.
		between := d.flat(d.take(&d.floats, src.Rows, src.Cols))
		d.copy(between, from)
		from = between
	}
	d.copy(d.flat(dst), from)
}
