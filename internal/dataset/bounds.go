package dataset

import (
	"bytes"
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's reader allocates whatever the lists in a file's metadata claim to hold, and follows
// nested fields without end. Running out of memory or stack cannot be recovered from, so the
// metadata is walked here first. Like the reader, the walk panics on what is damaged.

// Slots in the tables of Arrow's format.
const (
	footerSchema, footerDictionaries, footerBatches = 1, 2, 3
	messageKind, messageHeader, messageBody         = 1, 2, 3
	messageMetadata                                 = 4
	schemaFields, schemaMetadata                    = 1, 2
	fieldName, fieldChildren, fieldMetadata         = 0, 5, 6
	fieldType, fieldDictionary, dictionaryID        = 2, 4, 0
	entryKey, entryValue                            = 0, 1
	dictionaryBatch, batchVariadicCounts            = 1, 4
)

const (
	kindSchema, kindDictionary, kindBatch = 1, 2, 3
	typeBinaryView, typeTextView          = 23, 24

	blockBytes = 24
	maxNesting = 64
)

// continuation comes before a message's length, except in files from before Arrow 0.15.
var continuation = []byte("\xff\xff\xff\xff")

// flat is a table of FlatBuffers. One that was left out has no bytes, and all its slots are empty.
type flat struct{ flatbuffers.Table }

func flatAt(data []byte, at flatbuffers.UOffsetT) flat {
	return flat{flatbuffers.Table{Bytes: data, Pos: at + flatbuffers.GetUOffsetT(data[at:])}}
}

// slot returns a slot's offset in the table, or 0 if it is empty.
func (f flat) slot(number int) flatbuffers.UOffsetT {
	if f.Bytes == nil {
		return 0
	}
	return flatbuffers.UOffsetT(f.Offset(flatbuffers.VOffsetT(4 + 2*number)))
}

func (f flat) child(slot int) flat {
	if f.slot(slot) == 0 {
		return flat{}
	}
	return flatAt(f.Bytes, f.Pos+f.slot(slot))
}

func (f flat) number(slot int) int64 {
	if f.slot(slot) == 0 {
		return 0
	}
	return f.GetInt64(f.Pos + f.slot(slot))
}

func (f flat) tag(slot int) byte {
	if f.slot(slot) == 0 {
		return 0
	}
	return f.GetByte(f.Pos + f.slot(slot))
}

type bounds struct {
	// left counts the bytes of a file that its metadata has not yet claimed.
	left int64
	// These count the columns of views in a batch, and in each dictionary.
	views           int
	dictionaryViews map[int64]int
}

func newBounds(data []byte) *bounds {
	return &bounds{left: int64(len(data)), dictionaryViews: map[int64]int{}}
}

func (b *bounds) claim(count, size int64) {
	if count < 0 || count > b.left/size {
		panic("it claims to hold more than it does")
	}
	b.left -= count * size
}

// list claims a list, and returns where each of its items lies.
func (b *bounds) list(f flat, slot, itemBytes int) (items []flatbuffers.UOffsetT) {
	if at := f.slot(slot); at != 0 {
		b.claim(int64(f.VectorLen(at)), int64(itemBytes))
		for i := range f.VectorLen(at) {
			items = append(items, f.Vector(at)+flatbuffers.UOffsetT(i*itemBytes))
		}
	}
	return items
}

func (b *bounds) text(f flat, slot int) {
	if at := f.slot(slot); at != 0 {
		b.claim(int64(f.VectorLen(at)), 1)
	}
}

func (b *bounds) metadata(f flat, slot int) {
	for _, at := range b.list(f, slot, flatbuffers.SizeUOffsetT) {
		b.text(flatAt(f.Bytes, at), entryKey)
		b.text(flatAt(f.Bytes, at), entryValue)
	}
}

func (b *bounds) fields(f flat, slot, depth int) (views int) {
	if depth > maxNesting {
		panic("its columns are nested too deep")
	}
	for _, at := range b.list(f, slot, flatbuffers.SizeUOffsetT) {
		field := flatAt(f.Bytes, at)
		b.text(field, fieldName)
		b.metadata(field, fieldMetadata)
		own := b.fields(field, fieldChildren, depth+1)
		if kind := field.tag(fieldType); kind == typeBinaryView || kind == typeTextView {
			own++
		}
		if field.slot(fieldDictionary) == 0 {
			views += own
		} else {
			id := field.child(fieldDictionary).number(dictionaryID)
			b.dictionaryViews[id] = max(b.dictionaryViews[id], own)
		}
	}
	return views
}

func (b *bounds) schema(schema flat) {
	b.views = max(b.views, b.fields(schema, schemaFields, 0))
	b.metadata(schema, schemaMetadata)
}

// message checks the message that data begins with, and returns its kind and what follows it. A stream's end has neither.
func (b *bounds) message(data []byte) (kind byte, rest []byte) {
	data = bytes.TrimPrefix(data, continuation)
	size := binary.LittleEndian.Uint32(data)
	if size == 0 {
		return 0, nil
	}
	message := flatAt(data[4:][:size], 0)
	kind, body := message.tag(messageKind), message.number(messageBody)
	b.claim(body, 1)
	b.metadata(message, messageMetadata)
	header := message.child(messageHeader)
	switch kind {
	case kindSchema:
		b.schema(header)
	case kindDictionary:
		b.batch(header.child(dictionaryBatch), b.dictionaryViews[header.number(dictionaryID)])
	case kindBatch:
		b.batch(header, b.views)
	}
	return kind, data[4:][size:][body:]
}

func (b *bounds) batch(batch flat, views int) {
	counts := b.list(batch, batchVariadicCounts, flatbuffers.SizeInt64)
	// The reader takes a count for each column of views, even past the list's end.
	if batch.slot(batchVariadicCounts) != 0 && len(counts) < views {
		panic("it does not count the buffers of all its columns")
	}
	for _, at := range counts {
		b.claim(batch.GetInt64(at), 1)
	}
}

func checkStream(data []byte) {
	for b := newBounds(data); len(data) > 0; {
		_, data = b.message(data)
	}
}

func checkFile(data []byte) {
	b, end := newBounds(data), len(data)-trailerBytes
	footer := flatAt(data[end-int(binary.LittleEndian.Uint32(data[end:])):end], 0)
	b.schema(footer.child(footerSchema))
	// The reader takes a block for what the footer calls it.
	blocks := func(slot int, want byte) {
		for _, at := range b.list(footer, slot, blockBytes) {
			if kind, _ := b.message(data[footer.GetInt64(at):]); kind != want {
				panic("its footer points to the wrong kind of message")
			}
		}
	}
	blocks(footerDictionaries, kindDictionary)
	blocks(footerBatches, kindBatch)
}
