// Package protobuf writes and walks Protocol Buffers messages by field number, so that formats of which only a few
// fields matter need no generated code.
package protobuf

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded message. Its methods append a field, as append does: m = m.Int(1, 7).Text(2, "x").
type Message []byte

// Int appends an int32, int64, bool or enum.
func (m Message) Int(field int, v int64) Message {
	return protowire.AppendVarint(m.tag(field, protowire.VarintType), uint64(v))
}

// Float appends a float.
func (m Message) Float(field int, v float32) Message {
	return protowire.AppendFixed32(m.tag(field, protowire.Fixed32Type), math.Float32bits(v))
}

// Double appends a double.
func (m Message) Double(field int, v float64) Message {
	return protowire.AppendFixed64(m.tag(field, protowire.Fixed64Type), math.Float64bits(v))
}

// Bytes appends bytes or a nested message.
func (m Message) Bytes(field int, v []byte) Message {
	return protowire.AppendBytes(m.tag(field, protowire.BytesType), v)
}

// Text appends a string.
func (m Message) Text(field int, v string) Message {
	return protowire.AppendString(m.tag(field, protowire.BytesType), v)
}

func (m Message) tag(field int, kind protowire.Type) []byte {
	return protowire.AppendTag(m, protowire.Number(field), kind)
}

// ErrMalformed is the error for bytes that are no message.
var ErrMalformed = errors.New("not a well-formed protobuf message")

// Field is one occurrence of a field. Read as a type that it does not have, it is zero or meaningless.
type Field struct {
	Number int
	Bytes  Message // a string, bytes, a nested message or packed numbers; shares the message's memory

	kind protowire.Type
	bits uint64
}

// Fields yields the fields in order, and ends after yielding ErrMalformed.
func (m Message) Fields() iter.Seq2[Field, error] {
	return func(yield func(Field, error) bool) {
		for rest := m; len(rest) > 0; {
			field, size := next(rest)
			if size < 0 {
				yield(Field{}, ErrMalformed)
				return
			}
			if !yield(field, nil) {
				return
			}
			rest = rest[size:]
		}
	}
}

// next returns the first field and its size, which is negative if it is malformed.
func next(m Message) (Field, int) {
	number, kind, head := protowire.ConsumeTag(m)
	if head < 0 {
		return Field{}, head
	}
	f, size := Field{Number: int(number), kind: kind}, -1
	switch kind {
	case protowire.VarintType:
		f.bits, size = protowire.ConsumeVarint(m[head:])
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(m[head:])
		f.bits = uint64(bits)
	case protowire.Fixed64Type:
		f.bits, size = protowire.ConsumeFixed64(m[head:])
	case protowire.BytesType:
		f.Bytes, size = protowire.ConsumeBytes(m[head:])
	}
	if size < 0 {
		return Field{}, size
	}
	return f, head + size
}

// Int reads an int32, int64, bool or enum.
func (f Field) Int() int64 { return int64(f.bits) }

// Float reads a float.
func (f Field) Float() float32 { return math.Float32frombits(uint32(f.bits)) }

// Double reads a double.
func (f Field) Double() float64 { return math.Float64frombits(f.bits) }

// AppendInts appends the values of a repeated integer field, packed or not.
func (f Field) AppendInts(to []int64) ([]int64, error) {
	if f.kind == protowire.VarintType {
		return append(to, f.Int()), nil
	}
	for rest := f.Bytes; len(rest) > 0; {
		v, size := protowire.ConsumeVarint(rest)
		if size < 0 {
			return nil, ErrMalformed
		}
		to, rest = append(to, int64(v)), rest[size:]
	}
	return to, nil
}

// AppendFloats appends the values of a repeated float field, packed or not.
func (f Field) AppendFloats(to []float32) ([]float32, error) {
	if f.kind == protowire.Fixed32Type {
		return append(to, f.Float()), nil
	}
	if len(f.Bytes)%4 != 0 {
		return nil, ErrMalformed
	}
	for at := 0; at < len(f.Bytes); at += 4 {
		to = append(to, math.Float32frombits(binary.LittleEndian.Uint32(f.Bytes[at:])))
	}
	return to, nil
}
