package policy

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A safetensors file is the length of a JSON header, the header, and the tensors' bytes.
const (
	lengthSize  = 8
	floatSize   = 4
	floatType   = "F32"
	metadataKey = "__metadata__"
)

type tensor struct {
	shape  []int
	values []float32
}

func vector(values []float32) tensor { return tensor{shape: []int{len(values)}, values: values} }

type tensorHeader struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// pack lays the tensors out in the order of their names.
func pack(tensors map[string]tensor) (headers map[string]any, data []byte) {
	headers = map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		start := len(data)
		data = appendFloats(data, tensors[name].values)
		headers[name] = tensorHeader{Type: floatType, Shape: tensors[name].shape, Offsets: [2]int{start, len(data)}}
	}
	return headers, data
}

func encodeSafetensors(metadata map[string]string, headers map[string]any, data []byte) ([]byte, error) {
	headers[metadataKey] = metadata
	header, err := json.Marshal(headers)
	// Padding aligns the tensors for readers that map the file.
	header = append(header, bytes.Repeat([]byte{' '}, -len(header)&7)...)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data), err
}

func decodeSafetensors(file []byte) (metadata map[string]string, tensors map[string]tensor, err error) {
	if len(file) < lengthSize || binary.LittleEndian.Uint64(file) > uint64(len(file)-lengthSize) {
		return nil, nil, errors.New("it is cut short, or is not a safetensors file")
	}
	end := lengthSize + int(binary.LittleEndian.Uint64(file))
	var headers map[string]json.RawMessage
	if err := json.Unmarshal(file[lengthSize:end], &headers); err != nil {
		return nil, nil, fmt.Errorf("its header is damaged: %w", err)
	}
	data, unclaimed, tensors := file[end:], len(file)-end, map[string]tensor{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if name == metadataKey {
			if err := json.Unmarshal(headers[name], &metadata); err != nil {
				return nil, nil, fmt.Errorf("its metadata is damaged: %w", err)
			}
			continue
		}
		var header tensorHeader
		err := json.Unmarshal(headers[name], &header)
		first, last := header.Offsets[0], header.Offsets[1]
		if err != nil || header.Type != floatType || first < 0 || first > last || last > len(data) {
			return nil, nil, fmt.Errorf("tensor %q is cut short, or is not of float32", name)
		}
		if unclaimed -= last - first; unclaimed < 0 {
			return nil, nil, fmt.Errorf("tensor %q overlaps another", name)
		}
		tensors[name] = tensor{shape: header.Shape, values: decodeFloats(data[first:last])}
	}
	return metadata, tensors, nil
}

func appendFloats(data []byte, values []float32) []byte {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	return data
}

func decodeFloats(data []byte) []float32 {
	values := make([]float32, len(data)/floatSize)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[i*floatSize:]))
	}
	return values
}
