package tensorboard

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// A record is its data's length, a checksum of that, the data, and a checksum of those.
const (
	lengthBytes, checksumBytes = 8, 4
	headBytes                  = lengthBytes + checksumBytes
	// maxDataBytes is far above any event of ours.
	maxDataBytes = 1 << 20
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("a damaged record")
)

func checksum(data []byte) uint32 {
	sum := crc32.Checksum(data, castagnoli)
	return (sum>>15 | sum<<17) + 0xa282ead8
}

func appendRecord(to, data []byte) []byte {
	to = binary.LittleEndian.AppendUint64(to, uint64(len(data)))
	to = binary.LittleEndian.AppendUint32(to, checksum(to[len(to)-lengthBytes:]))
	return binary.LittleEndian.AppendUint32(append(to, data...), checksum(data))
}

// readRecord returns the next record's data in the memory of buffer, or [io.EOF] after the last.
func readRecord(r io.Reader, buffer []byte) ([]byte, error) {
	head := slices.Grow(buffer[:0], headBytes)[:headBytes]
	if _, err := io.ReadFull(r, head); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(head)
	if length > maxDataBytes || binary.LittleEndian.Uint32(head[lengthBytes:]) != checksum(head[:lengthBytes]) {
		return nil, errDamaged
	}
	data := slices.Grow(head[:0], int(length)+checksumBytes)[:length+checksumBytes]
	if _, err := io.ReadFull(r, data); err != nil || binary.LittleEndian.Uint32(data[length:]) != checksum(data[:length]) {
		return nil, errDamaged
	}
	return data[:length], nil
}
