package dataset

import (
	"encoding/binary"
	"hash/crc32"
)

// Arrow files have no checksum, so damage to a value would go unnoticed. A CRC-32C pads a
// part's footer, where other readers do not look.
const (
	// sealBytes keeps the footer aligned.
	sealBytes = 8
	// An Arrow file ends with its footer, the footer's length, and a magic word.
	trailerBytes = 4 + len("ARROW1")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// seal adds the checksum to an Arrow file.
func seal(file []byte) []byte {
	end := len(file) - trailerBytes
	trailer := [trailerBytes]byte(file[end:])
	binary.LittleEndian.PutUint32(trailer[:], binary.LittleEndian.Uint32(trailer[:])+sealBytes)
	return append(binary.LittleEndian.AppendUint64(file[:end], checksum(file[:end], trailer[:])), trailer[:]...)
}

func isSealed(file []byte) bool {
	at := len(file) - trailerBytes - sealBytes
	return at >= 0 && binary.LittleEndian.Uint64(file[at:]) == checksum(file[:at], file[at+sealBytes:])
}

func checksum(before, after []byte) uint64 {
	return uint64(crc32.Update(crc32.Checksum(before, castagnoli), castagnoli, after))
}
