// Package sheet reads tables as people and spreadsheets save them.
package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/textfile"
)

// maxCells bounds memory, since short rows are filled up to the header's width.
const maxCells = 1 << 27

// Sheet is a table of text.
type Sheet struct {
	Header []string
	Rows   [][]string
	// lines holds each row's line, if it came from a text file.
	lines []int
	// Forgotten counts the rows that came before Rows.
	Forgotten int
	// mark is the decimal mark, once [Sheet.SettleMark] has found it.
	mark byte
}

// Drain is shown a long sheet now and then while it is read. It may use the rows so far, and [Sheet.Forget] them.
type Drain func(s *Sheet) error

// Add appends a row, and shows the sheet to a drain that is not nil each time that the rows have doubled.
func (s *Sheet) Add(cells []string, drain Drain) error {
	const fewest = 4096
	s.Rows = append(s.Rows, cells)
	if rows := len(s.Rows); drain != nil && rows >= fewest && rows&(rows-1) == 0 {
		return drain(s)
	}
	return nil
}

// Forget lets go of the rows. [Sheet.Errorf] still knows them, by negative numbers.
func (s *Sheet) Forget() { s.Rows, s.Forgotten = nil, s.Forgotten+len(s.Rows) }

// Errorf blames a row by its place in the file.
func (s *Sheet) Errorf(row int, format string, args ...any) error {
	if row += s.Forgotten; s.lines == nil {
		return fmt.Errorf("row %d: %s", row+1, fmt.Sprintf(format, args...))
	}
	return fmt.Errorf("line %d: %s", s.lines[row], fmt.Sprintf(format, args...))
}

// Column returns the position of the column with a name in any case, or -1.
func (s *Sheet) Column(name string) int {
	return slices.IndexFunc(s.Header, func(header string) bool { return strings.EqualFold(header, name) })
}

// Need returns an error unless there is exactly one column of each name.
func (s *Sheet) Need(names ...string) error {
	for _, name := range names {
		at := s.Column(name)
		if at < 0 {
			others := slices.DeleteFunc(slices.Clone(s.Header), func(header string) bool { return slices.Contains(names, strings.ToLower(header)) })
			return fmt.Errorf("it needs a column %q; as for its others, %s", name, setting.Suggest(name, others))
		}
		if (&Sheet{Header: s.Header[at+1:]}).Column(name) >= 0 {
			return fmt.Errorf("two columns are named %q", name)
		}
	}
	return nil
}

// ParseCSV finds the header by the columns that are needed, which also tells the separator.
// It skips what stands above the header, empty rows and repeats of the header.
func ParseCSV(data []byte, needed ...string) (*Sheet, error) { return DrainCSV(data, nil, needed...) }

// DrainCSV is [ParseCSV] with a [Drain].
func DrainCSV(data []byte, drain Drain, needed ...string) (*Sheet, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is not text; save it as CSV in UTF-8")
	}
	s, separator, skipped, body := findHeader(text, needed)
	if s == nil {
		return nil, fmt.Errorf("it has no header with the columns %s", strings.Join(needed, ", "))
	}
	if err := s.Need(needed...); err != nil {
		return nil, fmt.Errorf("line %d: %w", skipped, err)
	}
	if (bytes.Count(body, []byte("\n"))+1)*len(s.Header) > maxCells {
		return nil, fmt.Errorf("its lines times its columns are more than the limit of %d cells", maxCells)
	}
	for reader := newReader(body, separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, nil
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", skipped+bad.StartLine, bad.Err)
		}
		line, _ := reader.FieldPos(0)
		if cells = trim(cells); len(cells) > len(s.Header) {
			return nil, fmt.Errorf("line %d: it has %d cells and the header has %d", skipped+line, len(cells), len(s.Header))
		} else if len(cells) > 0 && !slices.Equal(cells, s.Header) {
			s.lines = append(s.lines, skipped+line)
			if err := s.Add(append(cells, make([]string, len(s.Header)-len(cells))...), drain); err != nil {
				return nil, err
			}
		}
	}
}

// findHeader returns the first line that has the most of the needed columns, and what follows it.
func findHeader(text []byte, needed []string) (best *Sheet, separator rune, number int, body []byte) {
	const searched = 50
	most := 0
	for at := 1; at <= searched; at++ {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte("\n"))
		for _, candidate := range ",;\t|" {
			cells, _ := newReader(line, candidate).Read()
			s, found := &Sheet{Header: trim(cells), lines: []int{}}, 0
			for _, name := range needed {
				if s.Column(name) >= 0 {
					found++
				}
			}
			if found > most {
				best, separator, number, body, most = s, candidate, at, text, found
			}
		}
	}
	return best, separator, number, body
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// trim drops the spaces around cells and the empty cells at the end.
func trim(cells []string) []string {
	filled := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			filled = i + 1
		}
	}
	return cells[:filled]
}

// Inert marks a cell as text if a spreadsheet would take it for a formula.
func Inert(cell string) string {
	if strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}

// Stream is a table whose rows are made as they are written. One row may be written over the last.
type Stream struct {
	Header []string
	Rows   iter.Seq[[]string]
}

// WriteCSV writes the header and the rows.
func (s Stream) WriteCSV(w io.Writer) error {
	writer := csv.NewWriter(w)
	err := writer.Write(s.Header)
	for cells := range s.Rows {
		if err = cmp.Or(err, writer.Write(cells)); err != nil {
			break
		}
	}
	writer.Flush()
	return cmp.Or(err, writer.Error())
}

// WriteCSV writes the header and the rows.
func (s *Sheet) WriteCSV(w io.Writer) error {
	return Stream{s.Header, slices.Values(s.Rows)}.WriteCSV(w)
}
