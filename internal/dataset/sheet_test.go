package dataset

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// arrowForms has one table as a file, as a compressed file and as a stream.
func arrowForms(t testing.TB) (forms [][]byte) {
	metadata := arrow.NewMetadata([]string{"site"}, []string{"north"})
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "wind", Type: arrow.PrimitiveTypes.Float64, Nullable: true, Metadata: metadata},
		{Name: "kind", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "plant", Type: arrow.BinaryTypes.StringView},
		{Name: "gusts", Type: arrow.ListOf(arrow.Null)},
	}, &metadata)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"wind": 1.5, "kind": "solar", "plant": "a name that is not inline", "gusts": [null]}, {"kind": "hydro", "plant": "b", "gusts": []}]`))
	if err != nil {
		t.Fatal(err)
	}
	var plain, packed, stream bytes.Buffer
	file, _ := ipc.NewFileWriter(&plain, ipc.WithSchema(schema))
	packedFile, _ := ipc.NewFileWriter(&packed, ipc.WithSchema(schema), ipc.WithZstd())
	for _, w := range []interface {
		Write(arrow.RecordBatch) error
		io.Closer
	}{file, packedFile, ipc.NewWriter(&stream, ipc.WithSchema(schema))} {
		if err := w.Write(batch); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
	}
	return [][]byte{plain.Bytes(), packed.Bytes(), stream.Bytes()}
}

const testRoom = 1 << 20

func parseOrRefuse(t *testing.T, data []byte) {
	s, err := parseArrow(data, testRoom, nil)
	if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
		t.Fatalf("got %q", err)
	}
	if err == nil && slices.ContainsFunc(s.Rows, func(row []string) bool { return len(row) != len(s.Header) }) {
		t.Fatalf("got %q", s.Rows)
	}
}

func allocatedBy(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestEveryFormOfArrowGivesTheSameSheet(t *testing.T) {
	want := [][]string{{"1.5", "solar", "a name that is not inline", "list"}, {"", "hydro", "b", "list"}}
	for i, data := range arrowForms(t) {
		if s, err := ParseSheet(data, "wind"); err != nil || !slices.EqualFunc(s.Rows, want, slices.Equal) {
			t.Errorf("form %d: got %v, %v", i, s, err)
		}
	}
}

// Each count and size in turn is made huge, by its highest byte.
func TestDamagedArrowTakesLittleMemory(t *testing.T) {
	for i, data := range arrowForms(t) {
		allocated := allocatedBy(func() {
			for at := 3; at < len(data); at += 4 {
				damaged := slices.Clone(data)
				damaged[at] = 0x7f
				parseOrRefuse(t, damaged)
			}
		})
		if allocated > 256<<20 {
			t.Errorf("form %d took %d MiB", i, allocated>>20)
		}
	}
}

func FuzzArrow(f *testing.F) {
	for _, data := range arrowForms(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if allocated := allocatedBy(func() { parseOrRefuse(t, data) }); allocated > 64<<20+256*uint64(len(data)) {
			t.Fatalf("took %d MiB", allocated>>20)
		}
	})
}
