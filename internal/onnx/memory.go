package onnx

import (
	"fmt"
	"sync"
)

// memory is a stack of tensors' elements. Each trip of a loop, and each run, writes over the last
// one's, which spares the garbage collector and keeps them in the processor's cache.
type memory struct {
	elements []float64
	used     int
}

var memories = sync.Pool{New: func() any { return new(memory) }}

// tensor returns one whose elements all have yet to be written.
func (m *memory) tensor(kind Type, shape []int) Tensor {
	if size(shape) > MaxElements {
		panic(fmt.Sprintf("the result has more than %d elements", MaxElements))
	}
	first := m.used
	if m.used += size(shape); m.used > len(m.elements) {
		// Earlier tensors stay where they are.
		m.elements = make([]float64, m.used+first)
	}
	return Tensor{Type: kind, Shape: shape, Data: m.elements[first:m.used:m.used]}
}

func (m *memory) freeFrom(first int) { m.used = first }
