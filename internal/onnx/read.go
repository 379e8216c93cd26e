package onnx

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/internal/protobuf"
)

// Limits on what is read and computed.
const (
	MaxFileSize = 1 << 30
	// MaxElements bounds one tensor.
	MaxElements = 1 << 27
	// MaxNodes bounds the nodes of all of a model's graphs.
	MaxNodes = 100_000
	// MaxNesting bounds how deep graphs lie in one another.
	MaxNesting = 4
	// MaxTrips bounds a loop.
	MaxTrips = 100_000
)

// reader keeps its first error, and then reads no more.
type reader struct {
	err          error
	nodes, depth int
}

func (r *reader) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *reader) each(m message, visit func(f protobuf.Field)) {
	for field, err := range m.Fields() {
		if r.fail(err); r.err != nil {
			return
		}
		visit(field)
	}
}

// find returns a message's field, or an empty one.
func (r *reader) find(m message, number int) (found protobuf.Field) {
	r.each(m, func(f protobuf.Field) {
		if f.Number == number {
			found = f
		}
	})
	return found
}

func (r *reader) text(m message, number int) string { return string(r.find(m, number).Bytes) }

func (r *reader) ints(m message, number int) (values []int) {
	r.each(m, func(f protobuf.Field) {
		if f.Number == number {
			more, err := f.AppendInts(nil)
			r.fail(err)
			for _, value := range more {
				values = append(values, int(value))
			}
		}
	})
	return values
}

// Unmarshal reads a model's file. Weights kept in other files are refused.
func Unmarshal(file []byte) (*Model, error) {
	if len(file) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)
	}
	r := &reader{}
	m := &Model{Producer: r.text(file, modelProducer), ProducerVersion: r.text(file, modelProducerVersion), Metadata: map[string]string{}}
	r.each(file, func(f protobuf.Field) {
		switch f.Number {
		case modelGraph:
			m.Graph = r.graph(f.Bytes)
		case modelMetadata:
			m.Metadata[r.text(f.Bytes, entryKey)] = r.text(f.Bytes, entryValue)
		case modelOpset:
			if standard(r.text(f.Bytes, opsetDomain)) {
				m.Opset = int(r.find(f.Bytes, opsetVersion).Int())
			}
		}
	})
	if errors.Is(r.err, protobuf.ErrMalformed) || r.err == nil && (m.Opset == 0 || len(m.Graph.Outputs) == 0) {
		return nil, errors.New("it is cut short, or is not an ONNX model")
	}
	return m, r.err
}

func standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func (r *reader) graph(m message) Graph {
	if r.depth++; r.depth > MaxNesting {
		r.fail(fmt.Errorf("its graphs are nested more than %d deep", MaxNesting))
	}
	g := Graph{Name: r.text(m, graphName)}
	r.each(m, func(f protobuf.Field) {
		switch f.Number {
		case graphNode:
			g.Nodes = append(g.Nodes, r.node(f.Bytes))
		case graphConstant:
			g.Constants = append(g.Constants, r.tensor(f.Bytes))
		case graphInput:
			g.Inputs = append(g.Inputs, r.port(f.Bytes))
		case graphOutput:
			g.Outputs = append(g.Outputs, r.port(f.Bytes))
		}
	})
	r.depth--
	return g
}

func (r *reader) node(m message) Node {
	if r.nodes++; r.nodes > MaxNodes {
		r.fail(fmt.Errorf("it has more than %d nodes", MaxNodes))
	}
	n := Node{Op: r.text(m, nodeOp), Domain: r.text(m, nodeDomain), Attributes: Attributes{}}
	r.each(m, func(f protobuf.Field) {
		switch f.Number {
		case nodeInput:
			n.Inputs = append(n.Inputs, string(f.Bytes))
		case nodeOutput:
			n.Outputs = append(n.Outputs, string(f.Bytes))
		case nodeAttribute:
			n.Attributes[r.text(f.Bytes, attributeName)] = r.attribute(f.Bytes)
		}
	})
	return n
}

// attribute is nil for a kind that is not supported.
func (r *reader) attribute(m message) any {
	switch r.find(m, attributeKind).Int() {
	case kindFloat:
		return r.find(m, attributeFloat).Float()
	case kindInt:
		return int(r.find(m, attributeInt).Int())
	case kindTensor:
		return r.tensor(r.find(m, attributeTensor).Bytes)
	case kindGraph:
		return r.graph(r.find(m, attributeGraph).Bytes)
	case kindInts:
		return r.ints(m, attributeInts)
	}
	return nil
}

func (r *reader) port(m message) Port {
	kind := r.find(r.find(m, portType).Bytes, typeTensor).Bytes
	p := Port{Name: r.text(m, portName), Type: Type(r.find(kind, typeElement).Int())}
	if shape := r.find(kind, typeShape); shape.Number != 0 {
		p.Shape = []int{}
		r.each(shape.Bytes, func(f protobuf.Field) {
			length := Batch
			if fixed := r.find(f.Bytes, dimensionSize); fixed.Number != 0 {
				length = int(fixed.Int())
			}
			p.Shape = append(p.Shape, length)
		})
	}
	return p
}

func (r *reader) tensor(m message) Tensor {
	t := Tensor{Name: r.text(m, tensorName), Type: Type(r.find(m, tensorType).Int()), Shape: r.ints(m, tensorShape)}
	width, raw := map[Type]int{Float: 4, Double: 8, Int64: 8, Bool: 1}[t.Type], r.find(m, tensorRaw).Bytes
	if width == 0 || size(t.Shape) > MaxElements || len(raw) > MaxElements*width {
		r.fail(fmt.Errorf("tensor %q must have at most %d elements of float32, float64, int64 or bool", t.Name, MaxElements))
		return t
	}
	t.Data = NewTensor(Double, r.ints(m, tensorInts)).Data
	r.each(m, func(f protobuf.Field) {
		if f.Number == tensorFloats {
			values, err := f.AppendFloats(nil)
			r.fail(err)
			t.Data = append(t.Data, NewTensor(Double, values).Data...)
		}
	})
	for ; len(raw) >= width; raw = raw[width:] {
		value := truth(raw[0] != 0)
		switch t.Type {
		case Float:
			value = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
		case Double:
			value = math.Float64frombits(binary.LittleEndian.Uint64(raw))
		case Int64:
			value = float64(int64(binary.LittleEndian.Uint64(raw)))
		}
		t.Data = append(t.Data, value)
	}
	if len(t.Data) != size(t.Shape) {
		r.fail(fmt.Errorf("tensor %q does not hold the elements of its shape %v; they may be in another file", t.Name, t.Shape))
	}
	return t
}
