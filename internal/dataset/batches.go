package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// maxUnpackedBytes bounds what one file may be unpacked to.
const maxUnpackedBytes = 1 << 30

// batches reads an Arrow IPC file or stream, however damaged, in bounded memory.
type batches struct {
	reader interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	// room is how many more bytes may be unpacked.
	room int
}

func isArrow(data []byte) bool {
	return bytes.HasPrefix(data, ipc.Magic) || bytes.HasPrefix(data, continuation)
}

func openBatches(data []byte, room int) (b *batches, err error) {
	defer blameDamage(&err)
	b, data = &batches{room: room}, slices.Clip(data)
	if bytes.HasPrefix(data, ipc.Magic) {
		checkFile(data)
		b.reader, err = ipc.NewMappedFileReader(data, ipc.WithAllocator(b))
	} else {
		checkStream(data)
		b.reader, err = ipc.NewReader(bytes.NewReader(data), ipc.WithAllocator(b))
	}
	return b, err
}

// next returns a batch that is valid until the next call, or nil after the last.
func (b *batches) next() (batch arrow.RecordBatch, err error) {
	defer blameDamage(&err)
	if batch, err = b.reader.Read(); err == io.EOF { //nolint:errorlint // A wrapped one means that the file is cut short.
		return nil, nil
	}
	return batch, err
}

// blameDamage is deferred where Arrow runs, which panics on offsets that lead nowhere.
func blameDamage(err *error) {
	cause := recover()
	if _, outOfRange := cause.(runtime.Error); outOfRange {
		cause = "it is cut short, or points outside itself"
	}
	if cause == nil && *err != nil {
		cause = *err
	}
	if cause != nil {
		*err = fmt.Errorf("it is a damaged or oversized Arrow file: %.200q", fmt.Sprint(cause))
	}
}

var errTooLarge = errors.New("it unpacks to more than the limit of 1 GiB")

func (b *batches) spend(size int) {
	if size < 0 || size > b.room {
		panic(errTooLarge)
	}
	b.room -= size
}

// Allocate implements [memory.Allocator].
func (b *batches) Allocate(size int) []byte {
	b.spend(size)
	return memory.DefaultAllocator.Allocate(size)
}

// Reallocate implements [memory.Allocator].
func (b *batches) Reallocate(size int, old []byte) []byte {
	b.spend(size)
	return memory.DefaultAllocator.Reallocate(size, old)
}

// Free implements [memory.Allocator].
func (b *batches) Free([]byte) {}
