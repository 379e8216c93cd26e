package dataset

import (
	"cmp"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gauntlet/gauntlet/internal/sheet"
)

// ParseSheet reads a user's table from an Arrow IPC file or stream, or else from CSV.
func ParseSheet(data []byte, needed ...string) (*sheet.Sheet, error) {
	return DrainSheet(data, nil, needed...)
}

// DrainSheet is [ParseSheet] with a [sheet.Drain].
func DrainSheet(data []byte, drain sheet.Drain, needed ...string) (*sheet.Sheet, error) {
	if !isArrow(data) {
		return sheet.DrainCSV(data, drain, needed...)
	}
	return parseArrow(data, maxUnpackedBytes, drain, needed...)
}

func parseArrow(data []byte, room int, drain sheet.Drain, needed ...string) (*sheet.Sheet, error) {
	file, err := openBatches(data, room)
	if err != nil {
		return nil, err
	}
	s := &sheet.Sheet{}
	for _, field := range file.reader.Schema().Fields() {
		s.Header = append(s.Header, strings.TrimSpace(field.Name))
	}
	if err := s.Need(needed...); err != nil {
		return nil, err
	}
	for {
		batch, err := file.next()
		if batch == nil {
			return s, err
		}
		if err := file.addRows(s, batch, drain); err != nil {
			return nil, err
		}
	}
}

func (b *batches) addRows(s *sheet.Sheet, batch arrow.RecordBatch, drain sheet.Drain) (err error) {
	defer blameDamage(&err)
	// Columns of nulls take no room in a file, however many rows they claim.
	const cellBytes = 16
	for range len(s.Header) + 1 {
		b.spend(cellBytes * int(min(batch.NumRows(), maxUnpackedBytes)))
	}
	for row := range int(batch.NumRows()) {
		cells := make([]string, len(s.Header))
		for i, column := range batch.Columns() {
			if !isSingleValue(column.DataType()) {
				cells[i] = column.DataType().Name()
			} else if column.IsValid(row) {
				cells[i] = strings.Clone(column.ValueStr(row))
				b.spend(len(cells[i]))
			}
		}
		if err := s.Add(cells, drain); err != nil {
			return err
		}
	}
	return nil
}

// isSingleValue leaves out the types whose text has no bound, such as lists. No reader of a sheet has a use for them.
func isSingleValue(kind arrow.DataType) bool {
	const mostDigits = 76
	switch kind := kind.(type) {
	case *arrow.DictionaryType:
		return isSingleValue(kind.ValueType)
	case arrow.DecimalType:
		return -mostDigits <= kind.GetScale() && kind.GetScale() <= mostDigits
	case arrow.NestedType, arrow.ExtensionType:
		return false
	}
	return true
}

// WriteSheet writes an Arrow IPC file whose first so many columns are text, and the rest numbers.
func WriteSheet(w io.Writer, s sheet.Stream, texts int) error {
	fields := make([]arrow.Field, len(s.Header))
	for i, name := range s.Header {
		if fields[i] = (arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64}); i < texts {
			fields[i].Type = arrow.BinaryTypes.String
		}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for cells := range s.Rows {
		for i, cell := range cells {
			if err := builder.Field(i).AppendValueFromString(cell); err != nil {
				return err
			}
		}
	}
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(builder.Schema()))
	if err != nil {
		return err
	}
	return cmp.Or(file.Write(builder.NewRecordBatch()), file.Close())
}
