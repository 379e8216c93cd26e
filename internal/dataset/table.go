package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
)

// partBytes is roughly how much a table holds in memory before it writes a part.
const partBytes = 4 << 20

const partPattern = "part-????????.arrow"

// table is a folder of numbered Arrow IPC files, each of which appears whole.
type table struct {
	dir      string
	metadata arrow.Metadata
	columns  []column
	encoded  bytes.Buffer

	parts, rows, bytes int
}

func declare[C column](t *table, c C) C {
	t.columns = append(t.columns, c)
	return c
}

func (t *table) whole(name string) *numbers[int64]  { return declare(t, &numbers[int64]{name: name}) }
func (t *table) real(name string) *numbers[float64] { return declare(t, &numbers[float64]{name: name}) }
func (t *table) text(name string) *texts            { return declare(t, &texts{name: name}) }
func (t *table) vector(name string) *vectors        { return declare(t, &vectors{name: name}) }
func (t *table) flag(name string) *flags            { return declare(t, &flags{name: name}) }

func (t *table) part(number int) string {
	return filepath.Join(t.dir, fmt.Sprintf("part-%08d.arrow", number))
}

// rowBytes estimates a row that has extra bytes of text and lists.
func (t *table) rowBytes(extra int) int { return 8*len(t.columns) + extra }

// endRow follows the adding of one value to each column.
func (t *table) endRow(extra int) error {
	t.rows, t.bytes = t.rows+1, t.bytes+t.rowBytes(extra)
	if t.bytes < partBytes {
		return nil
	}
	return t.flush()
}

func (t *table) flush() error {
	if t.rows == 0 {
		return nil
	}
	return t.writePart()
}

func (t *table) writePart() error {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range t.columns {
		fields, arrays = append(fields, c.field()), append(arrays, array.MakeFromData(c.drain()))
	}
	batch := array.NewRecordBatch(arrow.NewSchema(fields, &t.metadata), arrays, int64(t.rows))
	path := t.part(t.parts)
	t.parts, t.rows, t.bytes = t.parts+1, 0, 0
	t.encoded.Reset()
	file, err := ipc.NewFileWriter(&t.encoded, ipc.WithSchema(batch.Schema()))
	if err != nil {
		return err
	}
	if err := cmp.Or(file.Write(batch), file.Close()); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, seal(t.encoded.Bytes()))
}

// dropLater removes the parts after those counted.
func (t *table) dropLater() error {
	paths, err := fs.Glob(os.DirFS(t.dir), partPattern)
	for i := len(paths) - 1; i >= 0 && filepath.Join(t.dir, paths[i]) >= t.part(t.parts); i-- {
		err = errors.Join(err, os.Remove(filepath.Join(t.dir, paths[i])))
	}
	return err
}
