package env

import (
	"encoding/binary"
	"errors"
)

// ErrBadSnapshot is what Restore returns for bytes that Snapshot did not make.
var ErrBadSnapshot = errors.New("the snapshot is damaged")

// DecodeSnapshot reads back what binary.Append wrote in little-endian order. It returns
// [ErrBadSnapshot] unless the snapshot has exactly the size of what it is read into.
func DecodeSnapshot(snapshot []byte, into any) error {
	if size, err := binary.Decode(snapshot, binary.LittleEndian, into); err != nil || size != len(snapshot) {
		return ErrBadSnapshot
	}
	return nil
}
