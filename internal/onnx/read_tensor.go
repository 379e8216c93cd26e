package onnx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/protobuf"
)

var widths = map[Type]int{Float: 4, Double: 8, Int32: 4, Int64: 8, Bool: 1}

func (r *reader) floats(m message, number int) (values []float32) {
	r.each(m, func(f protobuf.Field) {
		if f.Number == number {
			var err error
			values, err = f.AppendFloats(values)
			r.fail(err)
		}
	})
	return values
}

func (r *reader) tensor(m message) Tensor {
	t := Tensor{Name: r.text(m, tensorName), Type: Type(r.find(m, tensorType).Int()), Shape: r.ints(m, tensorShape)}
	width, raw := widths[t.Type], r.find(m, tensorRaw).Bytes
	if width == 0 || size(t.Shape) > MaxElements || len(raw) > MaxElements*width {
		r.fail(fmt.Errorf("tensor %q must have at most %d elements of float32, float64, int32, int64 or bool", t.Name, MaxElements))
		return t
	}
	if r.find(m, tensorExternal).Number != 0 {
		raw = r.external(m, t.Name, int64(size(t.Shape)*width))
	} else if t.Type == Double && len(raw) == 0 {
		raw = r.find(m, tensorDoubles).Bytes
	}
	t.Data = slices.Concat(NewTensor(Double, r.ints(m, tensorInts)).Data, NewTensor(Double, r.ints(m, tensorSmallInts)).Data,
		NewTensor(Double, r.floats(m, tensorFloats)).Data)
	for t.Data = slices.Grow(t.Data, len(raw)/width); len(raw) >= width; raw = raw[width:] {
		value := numeric.Truth(raw[0] != 0)
		switch t.Type {
		case Float:
			value = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
		case Double:
			value = math.Float64frombits(binary.LittleEndian.Uint64(raw))
		case Int32:
			value = float64(int32(binary.LittleEndian.Uint32(raw)))
		case Int64:
			value = float64(int64(binary.LittleEndian.Uint64(raw)))
		}
		t.Data = append(t.Data, value)
	}
	if len(t.Data) != size(t.Shape) {
		r.fail(fmt.Errorf("tensor %q does not hold the elements of its shape %v", t.Name, t.Shape))
	}
	return t
}

func (r *reader) external(m message, name string, length int64) []byte {
	entries := map[string]string{}
	r.each(m, func(f protobuf.Field) {
		if f.Number == tensorExternal {
			r.countPart()
			entries[r.text(f.Bytes, entryKey)] = r.text(f.Bytes, entryValue)
		}
	})
	offset, err := strconv.ParseUint(cmp.Or(entries["offset"], "0"), 10, 62)
	if stated := entries["length"]; err != nil || stated != "" && stated != strconv.FormatInt(length, 10) {
		r.fail(fmt.Errorf("tensor %q has a wrong offset or length", name))
	}
	if r.beside == nil {
		r.fail(fmt.Errorf("tensor %q is in another file", name))
	}
	if r.err != nil {
		return nil
	}
	raw, err := r.beside(entries["location"], int64(offset), length)
	r.fail(err)
	return raw
}
