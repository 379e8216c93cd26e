// Package tensorboard writes scalars as the event files that TensorBoard reads.
package tensorboard

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gauntlet/gauntlet/internal/protobuf"
)

// TensorBoard reads files in the order of their names, so a number stands where its own
// have the time and the host.
const nameFormat, namePattern = "events.out.tfevents.%08d.gauntlet", "events.out.tfevents.????????.gauntlet"

// Field numbers of TensorBoard's messages Event, Summary, Summary.Value and SessionLog.
const (
	eventWallTime, eventStep, eventFileVersion, eventSummary, eventSessionLog = 1, 2, 3, 5, 7

	summaryValue               = 1
	valueTag, valueSimple      = 1, 2
	sessionStatus, statusStart = 1, 1
)

// Scalar is one value of a named curve. NaN stands for none.
type Scalar struct {
	Tag   string
	Value float64
}

// Writer adds points to the curves in a folder.
type Writer struct {
	file     *os.File
	buffered *bufio.Writer
	latest   int64

	event, summary, value protobuf.Message
	record                []byte
}

// Open goes on with the curves in dir, less their points from the given step on and any
// that a kill left torn. It begins a new file, since a running TensorBoard never goes back
// in one that it has read.
func Open(dir string, from int64) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	names, err := fs.Glob(os.DirFS(dir), namePattern)
	w, number := &Writer{}, 0
	for i := 0; i < len(names) && err == nil; i++ {
		var whole bool
		if whole, err = w.cut(filepath.Join(dir, names[i]), from); !whole {
			from = 0
		}
		_, _ = fmt.Sscanf(names[i], nameFormat, &number)
	}
	if err != nil {
		return nil, err
	}
	if w.file, err = os.Create(filepath.Join(dir, fmt.Sprintf(nameFormat, number+1))); err != nil {
		return nil, err
	}
	w.buffered = bufio.NewWriterSize(w.file, 64<<10)
	// A start makes a running TensorBoard drop the points that were cut. An error stays for the next Flush.
	_ = w.write(w.begin(0).Text(eventFileVersion, "brain.Event:2"))
	_ = w.write(w.begin(w.latest+1).Bytes(eventSessionLog, protobuf.Message{}.Int(sessionStatus, statusStart)))
	return w, nil
}

// cut ends a file before its first event that is damaged or from the given step on, and
// reports whether there was none.
func (w *Writer) cut(path string, from int64) (whole bool, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for size, records := int64(0), bufio.NewReader(file); ; size += int64(headBytes + len(w.event) + checksumBytes) {
		if w.event, err = readRecord(records, w.event); errors.Is(err, io.EOF) {
			return true, nil
		}
		step, isPoint := describe(w.event)
		if err != nil || step >= from && (isPoint || from == 0) {
			return false, file.Truncate(size)
		} else if isPoint {
			w.latest = step
		}
	}
}

func describe(event protobuf.Message) (step int64, isPoint bool) {
	for field := range event.Fields() {
		if isPoint = isPoint || field.Number == eventSummary; field.Number == eventStep {
			step = field.Int()
		}
	}
	return step, isPoint
}

// Add adds a point to each scalar's curve, unless the curves already reach the step.
func (w *Writer) Add(step int64, scalars ...Scalar) error {
	if step <= w.latest {
		return nil
	}
	w.latest, w.summary = step, w.summary[:0]
	for _, scalar := range scalars {
		if !math.IsNaN(scalar.Value) {
			w.value = w.value[:0].Text(valueTag, scalar.Tag).Float(valueSimple, float32(scalar.Value))
			w.summary = w.summary.Bytes(summaryValue, w.value)
		}
	}
	return w.write(w.begin(step).Bytes(eventSummary, w.summary))
}

func (w *Writer) begin(step int64) protobuf.Message {
	return w.event[:0].Double(eventWallTime, float64(time.Now().UnixMicro())/1e6).Int(eventStep, step)
}

func (w *Writer) write(event protobuf.Message) error {
	w.event, w.record = event, appendRecord(w.record[:0], event)
	_, err := w.buffered.Write(w.record)
	return err
}

// Flush lets readers see all points so far.
func (w *Writer) Flush() error { return w.buffered.Flush() }

// Close flushes too.
func (w *Writer) Close() error { return cmp.Or(w.Flush(), w.file.Close()) }
