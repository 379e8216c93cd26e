package onnx

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/internal/protobuf"
)

// Field numbers of onnx.proto, by message.
const (
	modelIR, modelProducer, modelProducerVersion, modelGraph, modelOpset, modelMetadata = 1, 2, 3, 7, 8, 14

	opsetDomain, opsetVersion = 1, 2
	entryKey, entryValue      = 1, 2

	graphNode, graphName, graphConstant, graphInput, graphOutput = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeOp, nodeAttribute, nodeDomain     = 1, 2, 4, 5, 7

	attributeName, attributeFloat, attributeInt, attributeText, attributeTensor = 1, 2, 3, 4, 5
	attributeGraph, attributeFloats, attributeInts, attributeKind               = 6, 7, 8, 20

	tensorShape, tensorType, tensorFloats, tensorSmallInts, tensorInts = 1, 2, 4, 5, 7
	tensorName, tensorRaw, tensorDoubles, tensorExternal               = 8, 9, 10, 13

	portName, portType, typeTensor, typeElement, typeShape, shapeDimension, dimensionSize, dimensionName = 1, 2, 1, 1, 2, 1, 1, 2
)

// Kinds of attribute.
const kindFloat, kindInt, kindText, kindTensor, kindGraph, kindFloats, kindInts = 1, 2, 3, 4, 5, 6, 7

type message = protobuf.Message

// Marshal returns the model's file.
func (m *Model) Marshal() []byte {
	file := message{}.Int(modelIR, IRVersion).Text(modelProducer, m.Producer).Text(modelProducerVersion, m.ProducerVersion).
		Bytes(modelGraph, m.Graph.marshal()).Bytes(modelOpset, message{}.Text(opsetDomain, "").Int(opsetVersion, int64(m.Opset)))
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		file = file.Bytes(modelMetadata, message{}.Text(entryKey, key).Text(entryValue, m.Metadata[key]))
	}
	return file
}

func (g Graph) marshal() (m message) {
	for _, node := range g.Nodes {
		m = m.Bytes(graphNode, node.marshal())
	}
	m = m.Text(graphName, g.Name)
	for _, constant := range g.Constants {
		m = m.Bytes(graphConstant, constant.Marshal())
	}
	for _, port := range g.Inputs {
		m = m.Bytes(graphInput, port.marshal())
	}
	for _, port := range g.Outputs {
		m = m.Bytes(graphOutput, port.marshal())
	}
	return m
}

func (n Node) marshal() (m message) {
	for _, name := range n.Inputs {
		m = m.Text(nodeInput, name)
	}
	for _, name := range n.Outputs {
		m = m.Text(nodeOutput, name)
	}
	m = m.Text(nodeOp, n.Op).Text(nodeDomain, n.Domain)
	for _, name := range slices.Sorted(maps.Keys(n.Attributes)) {
		a := message{}.Text(attributeName, name)
		switch value := n.Attributes[name].(type) {
		case float32:
			a = a.Float(attributeFloat, value).Int(attributeKind, kindFloat)
		case int:
			a = a.Int(attributeInt, int64(value)).Int(attributeKind, kindInt)
		case Tensor:
			a = a.Bytes(attributeTensor, value.Marshal()).Int(attributeKind, kindTensor)
		case Graph:
			a = a.Bytes(attributeGraph, value.marshal()).Int(attributeKind, kindGraph)
		case []int:
			a = appendInts(a, attributeInts, value).Int(attributeKind, kindInts)
		}
		m = m.Bytes(nodeAttribute, a)
	}
	return m
}

func appendInts(m message, field int, values []int) message {
	for _, value := range values {
		m = m.Int(field, int64(value))
	}
	return m
}

func (p Port) marshal() message {
	kind, shape := message{}.Int(typeElement, int64(p.Type)), message{}
	for _, length := range p.Shape {
		dimension := message{}.Int(dimensionSize, int64(length))
		if length == Batch {
			dimension = message{}.Text(dimensionName, "n")
		}
		shape = shape.Bytes(shapeDimension, dimension)
	}
	if p.Shape != nil {
		kind = kind.Bytes(typeShape, shape)
	}
	return message{}.Text(portName, p.Name).Bytes(portType, message{}.Bytes(typeTensor, kind))
}

// Marshal returns the tensor as a TensorProto.
func (t Tensor) Marshal() []byte {
	var raw []byte
	for _, value := range t.Data {
		switch t.Type {
		case Float:
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(value)))
		case Double:
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(value))
		case Int64:
			raw = binary.LittleEndian.AppendUint64(raw, uint64(int64(value)))
		case Bool:
			raw = append(raw, byte(value))
		}
	}
	return appendInts(nil, tensorShape, t.Shape).Int(tensorType, int64(t.Type)).Text(tensorName, t.Name).Bytes(tensorRaw, raw)
}
