// Package onnx builds, writes, reads and evaluates ONNX models, as far as policies need.
package onnx

import (
	"math"

	"github.com/gauntlet/gauntlet/internal/numeric"
)

// The versions that are written. Runtimes have read them since 2020.
const (
	IRVersion = 7
	Opset     = 13
)

// Type is that of a tensor's elements, numbered as in the format.
type Type int

// The types that are supported.
const (
	Float  Type = 1
	Int32  Type = 6
	Int64  Type = 7
	Bool   Type = 9
	Double Type = 11
)

var typeNames = map[Type]string{Float: "float32", Int32: "int32", Int64: "int64", Bool: "bool", Double: "float64"}

func (t Type) String() string { return typeNames[t] }

// round makes values ones that the type can hold.
func (t Type) round(values []float64) []float64 {
	switch t {
	case Float:
		for i, v := range values {
			values[i] = float64(float32(v))
		}
	case Int32, Int64:
		for i, v := range values {
			values[i] = math.Trunc(v)
		}
	case Bool:
		for i, v := range values {
			values[i] = numeric.Truth(v != 0)
		}
	}
	return values
}

// Model is the contents of a file.
type Model struct {
	Producer, ProducerVersion string
	// Opset is the version of the standard operators.
	Opset    int
	Metadata map[string]string
	Graph    Graph
}

// Graph lists its nodes in an order in which they can be computed.
type Graph struct {
	Name            string
	Inputs, Outputs []Port
	Constants       []Tensor
	Nodes           []Node
}

// Batch is the size of a dimension that is left open.
const Batch = -1

// Port is an input or an output. A nil Shape says nothing, and an empty one means a scalar.
type Port struct {
	Name  string
	Type  Type
	Shape []int
}

// Node applies one operator.
type Node struct {
	Op, Domain      string
	Inputs, Outputs []string
	Attributes      Attributes
}

// Attributes hold an int, a []int, a float32, a Tensor or a Graph each. Those that were read may
// also hold a string or a []float32.
type Attributes map[string]any

// Tensor holds its elements in row order. Whatever the type, they are kept as float64, which
// is exact for whole numbers up to 2^53.
type Tensor struct {
	Name  string
	Type  Type
	Shape []int
	Data  []float64
}

// NewTensor copies values into a tensor.
func NewTensor[N numeric.Number](kind Type, values []N, shape ...int) Tensor {
	data := make([]float64, len(values))
	numeric.Convert(data, values)
	return Tensor{Type: kind, Shape: shape, Data: kind.round(data)}
}

// Rows views a range of the first dimension.
func (t Tensor) Rows(first, end int) Tensor {
	width := size(t.Shape[1:])
	t.Shape, t.Data = append([]int{end - first}, t.Shape[1:]...), t.Data[first*width:end*width]
	return t
}

func (t Tensor) ints() []int {
	values := make([]int, len(t.Data))
	for i, v := range t.Data {
		values[i] = int(min(max(v, -1<<53), 1<<53))
	}
	return values
}

// size is the number of elements, or more than MaxElements if there are too many.
func size(shape []int) int {
	count := 1
	for _, length := range shape {
		if length < 0 || length > MaxElements {
			return MaxElements + 1
		}
		count = min(count*length, MaxElements+1)
	}
	return count
}
