package train

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// A checkpoint is a line of text with its version, a gob stream of its parts, and the
// CRC-32C of both. The names of the fields that parts encode belong to the format.
const (
	checkpointHeader  = "gauntlet checkpoint %d\n"
	checkpointVersion = 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Part is something that a checkpoint holds, such as a [Loop].
type Part interface {
	Save(encoder *gob.Encoder) error
	Load(decoder *gob.Decoder) error
}

// WriteCheckpoint replaces the file at path, or leaves it as it was.
func WriteCheckpoint(path string, parts ...Part) error {
	return atomicfile.Write(path, func(file io.Writer) error {
		checksum := crc32.New(castagnoli)
		summed := io.MultiWriter(file, checksum)
		if _, err := fmt.Fprintf(summed, checkpointHeader, checkpointVersion); err != nil {
			return err
		}
		encoder := gob.NewEncoder(summed)
		for _, part := range parts {
			if err := part.Save(encoder); err != nil {
				return err
			}
		}
		_, err := file.Write(checksum.Sum(nil))
		return err
	})
}

// ReadCheckpoint verifies the whole file and then loads the parts, which must be
// listed as they were when it was written.
func ReadCheckpoint(path string, parts ...Part) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	stream := bufio.NewReader(file)
	var version int
	if _, err := fmt.Fscanf(stream, checkpointHeader, &version); err != nil {
		return fmt.Errorf("%s: is cut short, or is not a checkpoint", path)
	}
	if version != checkpointVersion {
		return fmt.Errorf("%s: has format version %d and this Gauntlet reads %d; use a newer Gauntlet", path, version, checkpointVersion)
	}
	if whole, err := verify(file); err != nil {
		return err
	} else if !whole {
		return fmt.Errorf("%s: is cut short or damaged: its checksum does not match", path)
	}
	if err := load(gob.NewDecoder(stream), parts); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func load(decoder *gob.Decoder, parts []Part) (err error) {
	// Parts trust what has passed the checksum, but a faulty tool can write both.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its contents do not fit together: %v", cause)
		}
	}()
	for i := 0; i < len(parts) && err == nil; i++ {
		err = parts[i].Load(decoder)
	}
	return err
}

func verify(file *os.File) (bool, error) {
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	checksum, stored, end := crc32.New(castagnoli), make([]byte, crc32.Size), info.Size()-crc32.Size
	if _, err := io.Copy(checksum, io.NewSectionReader(file, 0, end)); err != nil {
		return false, err
	}
	_, err = file.ReadAt(stored, end)
	return bytes.Equal(stored, checksum.Sum(nil)), err
}
