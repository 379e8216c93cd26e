package onnx

import (
	"cmp"
	"errors"
	"fmt"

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
	parts        int
	beside       Beside
}

// maxParts bounds the names, ports and attributes, each of which takes far more memory than file.
const maxParts = 10 * MaxNodes

func (r *reader) countPart() {
	if r.parts++; r.parts > maxParts {
		r.fail(fmt.Errorf("it has more than %d names, attributes and dimensions", maxParts))
	}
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
func Unmarshal(file []byte) (*Model, error) { return UnmarshalWith(file, nil) }

// Beside reads weights that a model keeps in another file, whose name the model chooses.
type Beside func(name string, offset, length int64) ([]byte, error)

// UnmarshalWith reads a model's file and the weights that it keeps in others.
func UnmarshalWith(file []byte, beside Beside) (*Model, error) {
	if len(file) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)
	}
	r := &reader{beside: beside}
	m := &Model{Producer: r.text(file, modelProducer), ProducerVersion: r.text(file, modelProducerVersion), Metadata: map[string]string{}}
	r.each(file, func(f protobuf.Field) {
		switch f.Number {
		case modelGraph:
			m.Graph = r.graph(f.Bytes)
		case modelMetadata:
			m.Metadata[r.text(f.Bytes, entryKey)] = r.text(f.Bytes, entryValue)
		case modelOpset:
			if Standard(r.text(f.Bytes, opsetDomain)) {
				m.Opset = int(r.find(f.Bytes, opsetVersion).Int())
			}
		}
	})
	if errors.Is(r.err, protobuf.ErrMalformed) || r.err == nil && (m.Opset == 0 || len(m.Graph.Outputs) == 0) {
		return nil, errors.New("it is cut short, or is not an ONNX model")
	}
	return m, r.err
}

// Standard reports whether a domain is that of ONNX's own operators.
func Standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func (r *reader) graph(m message) Graph {
	if r.depth++; r.depth > MaxNesting {
		r.fail(fmt.Errorf("its graphs are nested more than %d deep", MaxNesting))
	}
	g := Graph{Name: r.text(m, graphName)}
	r.each(m, func(f protobuf.Field) {
		switch r.countPart(); f.Number {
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
		switch r.countPart(); f.Number {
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
	case kindText:
		return r.text(m, attributeText)
	case kindFloats:
		return r.floats(m, attributeFloats)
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
			r.countPart()
			length := Batch
			if fixed := r.find(f.Bytes, dimensionSize); fixed.Number != 0 {
				length = int(fixed.Int())
			}
			p.Shape = append(p.Shape, length)
		})
	}
	return p
}
