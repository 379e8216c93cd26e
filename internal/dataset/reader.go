package dataset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gauntlet/gauntlet/env"
)

// Part is one file of a dataset, valid while it is being visited. A column that is
// missing or of another type reads as nulls, and makes [Scan] fail.
type Part struct {
	Rows  int
	batch arrow.RecordBatch
	err   error
}

// Scan visits the parts of one dataset of a run, such as "findings", in order, until
// visit returns an error. With [fs.SkipAll] it just stops.
func Scan(run, dataset string, visit func(part *Part) error) error {
	dir := filepath.Join(run, dataset)
	names, err := fs.Glob(os.DirFS(dir), partPattern)
	var data bytes.Buffer
	for i := 0; i < len(names) && err == nil; i++ {
		path := filepath.Join(dir, names[i])
		if err = readInto(&data, path); err == nil {
			err = scanFile(data.Bytes(), visit)
		}
		// A run that resumes removes its latest parts, to make them again.
		if errors.Is(err, fs.SkipAll) || errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	return err
}

// readInto reuses one buffer for all parts, which spares most of a scan's time.
func readInto(data *bytes.Buffer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	data.Reset()
	data.Grow(int(info.Size()) + bytes.MinRead)
	_, err = data.ReadFrom(file)
	return err
}

func scanFile(data []byte, visit func(part *Part) error) error {
	if !isSealed(data) {
		return errors.New("is cut short or damaged: its checksum does not match")
	}
	file, err := openBatches(data, maxUnpackedBytes)
	if err != nil {
		return err
	}
	if version, _ := file.reader.Schema().Metadata().GetValue(versionKey); version != formatVersion {
		return fmt.Errorf("has format version %q and this Gauntlet reads %s", version, formatVersion)
	}
	for {
		batch, err := file.next()
		if batch == nil {
			return err
		}
		part := &Part{Rows: int(batch.NumRows()), batch: batch}
		err = visit(part)
		if err = cmp.Or(part.err, err); err != nil {
			return err
		}
	}
}

// Spec is what the system declared.
func (p *Part) Spec() (*env.Spec, error) {
	spec := &env.Spec{}
	text, _ := p.batch.Schema().Metadata().GetValue(specKey)
	return spec, json.Unmarshal([]byte(text), spec)
}

func find[A arrow.Array](p *Part, name string, kind arrow.DataType) A {
	for _, i := range p.batch.Schema().FieldIndices(name) {
		if column := p.batch.Column(i); arrow.TypeEqual(column.DataType(), kind) {
			return column.(A)
		}
	}
	p.err = fmt.Errorf("has no column %q of type %v", name, kind)
	return array.MakeArrayOfNull(memory.DefaultAllocator, kind, p.Rows).(A)
}

// Column reads one column by row. The value of a null means nothing.
type Column[T any] interface {
	Value(row int) T
	IsValid(row int) bool
}

// Wholes returns a column of whole numbers.
func (p *Part) Wholes(name string) Column[int64] {
	return find[*array.Int64](p, name, arrow.PrimitiveTypes.Int64)
}

// Reals returns a column of real numbers.
func (p *Part) Reals(name string) Column[float64] {
	return find[*array.Float64](p, name, arrow.PrimitiveTypes.Float64)
}

// Flags returns a column of truth values.
func (p *Part) Flags(name string) Column[bool] {
	return find[*array.Boolean](p, name, arrow.FixedWidthTypes.Boolean)
}

// Texts returns a column of text. A value shares the part's memory: clone what you keep.
func (p *Part) Texts(name string) Column[string] {
	return find[*array.String](p, name, arrow.BinaryTypes.String)
}

// Vectors returns a column of lists of real numbers, which share the part's memory.
func (p *Part) Vectors(name string) Column[[]float64] {
	list := find[*array.List](p, name, arrow.ListOf(arrow.PrimitiveTypes.Float64))
	return vectorColumn{list, list.ListValues().(*array.Float64).Float64Values()}
}

type vectorColumn struct {
	*array.List
	values []float64
}

func (v vectorColumn) Value(row int) []float64 {
	first, end := v.ValueOffsets(row)
	return v.values[first:end]
}
