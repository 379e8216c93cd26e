package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gauntlet/gauntlet/internal/sheet"
)

// ParseSheet reads a user's table from an Arrow IPC file or stream, or else from CSV.
func ParseSheet(data []byte, needed ...string) (s *sheet.Sheet, err error) {
	isFile := bytes.HasPrefix(data, ipc.Magic)
	if !isFile && !bytes.HasPrefix(data, []byte("\xff\xff\xff\xff")) {
		return sheet.ParseCSV(data, needed...)
	}
	// Arrow trusts a file's offsets.
	defer func() {
		if cause := recover(); cause != nil {
			s, err = nil, fmt.Errorf("it is a damaged Arrow file: %v", cause)
		}
	}()
	if s, err = parseArrow(data, isFile); err != nil {
		return nil, fmt.Errorf("it is a damaged Arrow file: %w", err)
	}
	return s, s.Need(needed...)
}

func parseArrow(data []byte, isFile bool) (*sheet.Sheet, error) {
	var reader interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	var err error
	if isFile {
		reader, err = ipc.NewMappedFileReader(data)
	} else {
		reader, err = ipc.NewReader(bytes.NewReader(data))
	}
	if err != nil {
		return nil, err
	}
	s := &sheet.Sheet{}
	for _, field := range reader.Schema().Fields() {
		s.Header = append(s.Header, strings.TrimSpace(field.Name))
	}
	for {
		batch, err := reader.Read()
		if err == io.EOF { //nolint:errorlint // A wrapped one means that the file is cut short.
			return s, nil
		} else if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			cells := make([]string, len(s.Header))
			for i, column := range batch.Columns() {
				if column.IsValid(row) {
					cells[i] = strings.Clone(column.ValueStr(row))
				}
			}
			s.Rows = append(s.Rows, cells)
		}
	}
}

// WriteSheet writes an Arrow IPC file whose first so many columns are text, and the rest numbers.
func WriteSheet(w io.Writer, s *sheet.Sheet, texts int) error {
	fields := make([]arrow.Field, len(s.Header))
	for i, name := range s.Header {
		if fields[i] = (arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64}); i < texts {
			fields[i].Type = arrow.BinaryTypes.String
		}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for _, cells := range s.Rows {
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
