package dataset

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// column gathers values in plain slices that outlive each part file. Arrow's own
// builders give their memory away with every batch, so each step would allocate.
type column interface {
	field() arrow.Field
	// drain views the values as Arrow data and starts afresh. The view is valid until the next add.
	drain() arrow.ArrayData
}

// validity is an Arrow null bitmap.
type validity struct {
	bits          []byte
	length, nulls int
}

func (v *validity) mark(valid bool) {
	if v.length%8 == 0 {
		v.bits = append(v.bits, 0)
	}
	if valid {
		v.bits[v.length/8] |= 1 << (v.length % 8)
	} else {
		v.nulls++
	}
	v.length++
}

func (v *validity) data(kind arrow.DataType, children []arrow.ArrayData, buffers ...[]byte) arrow.ArrayData {
	wrapped := []*memory.Buffer{memory.NewBufferBytes(v.bits)}
	for _, buffer := range buffers {
		wrapped = append(wrapped, memory.NewBufferBytes(buffer))
	}
	data := array.NewData(kind, v.length, wrapped, children, v.nulls, 0)
	*v = validity{bits: v.bits[:0]}
	return data
}

// take returns a slice's contents and empties it, keeping its memory.
func take[T any](values *[]T) []T {
	all := *values
	*values = all[:0]
	return all
}

type numbers[T int64 | float64] struct {
	name   string
	values []T
	validity
}

func (n *numbers[T]) add(value T) { n.addIf(true, value) }

// addIf adds a null unless valid.
func (n *numbers[T]) addIf(valid bool, value T) {
	n.values = append(n.values, value)
	n.mark(valid)
}

func (n *numbers[T]) field() arrow.Field {
	return arrow.Field{Name: n.name, Type: arrow.GetDataType[T](), Nullable: true}
}

func (n *numbers[T]) drain() arrow.ArrayData {
	return n.data(n.field().Type, nil, arrow.GetBytes(take(&n.values)))
}

// spans marks where each row of a text or list column ends.
type spans struct {
	ends []int32
	validity
}

func (s *spans) end(valid bool, at int) {
	if len(s.ends) == 0 {
		s.ends = append(s.ends, 0)
	}
	s.ends = append(s.ends, int32(at))
	s.mark(valid)
}

func (s *spans) offsets() []byte { return arrow.GetBytes(take(&s.ends)) }

type texts struct {
	name  string
	bytes []byte
	spans
}

func (t *texts) add(text string) { t.addIf(true, text) }

func (t *texts) addIf(valid bool, text string) {
	t.bytes = append(t.bytes, text...)
	t.end(valid, len(t.bytes))
}

func (t *texts) field() arrow.Field {
	return arrow.Field{Name: t.name, Type: arrow.BinaryTypes.String, Nullable: true}
}

func (t *texts) drain() arrow.ArrayData {
	return t.data(t.field().Type, nil, t.offsets(), take(&t.bytes))
}

// vectors is a column of lists. Fixed-size lists would give each system its own schema.
type vectors struct {
	name   string
	values []float64
	spans
}

func (v *vectors) add(values []float64) {
	v.values = append(v.values, values...)
	v.end(true, len(v.values))
}

func (v *vectors) field() arrow.Field {
	return arrow.Field{Name: v.name, Type: arrow.ListOf(arrow.PrimitiveTypes.Float64), Nullable: true}
}

func (v *vectors) drain() arrow.ArrayData {
	allValid := validity{length: len(v.values)}
	items := allValid.data(arrow.PrimitiveTypes.Float64, nil, arrow.GetBytes(take(&v.values)))
	return v.data(v.field().Type, []arrow.ArrayData{items}, v.offsets())
}

type flags struct {
	name string
	// set uses a null bitmap for its bits alone.
	set validity
}

func (f *flags) add(value bool) { f.set.mark(value) }

func (f *flags) field() arrow.Field {
	return arrow.Field{Name: f.name, Type: arrow.FixedWidthTypes.Boolean, Nullable: true}
}

func (f *flags) drain() arrow.ArrayData {
	allValid, bits := validity{length: f.set.length}, f.set.bits
	f.set = validity{bits: bits[:0]}
	return allValid.data(f.field().Type, nil, bits)
}
