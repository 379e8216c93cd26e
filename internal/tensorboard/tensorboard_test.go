package tensorboard

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/internal/protobuf"
)

func write(t *testing.T, dir string, from int64, steps ...int64) {
	t.Helper()
	w, err := Open(dir, from)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range steps {
		err = errors.Join(err, w.Add(step, Scalar{"x", 1}))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
}

func points(t *testing.T, dir string) (steps []int64) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, namePattern))
	for _, path := range paths {
		file, err := os.ReadFile(path)
		for records := bytes.NewReader(file); err == nil; {
			var event []byte
			event, err = readRecord(records, nil)
			if step, isPoint := describe(event); isPoint {
				steps = append(steps, step)
			}
		}
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	return steps
}

func TestAFileTornAnywhereIsMended(t *testing.T) {
	for size := int64(0); ; size += 3 {
		dir := t.TempDir()
		write(t, dir, 0, 10, 20, 30, 35)
		path := filepath.Join(dir, "events.out.tfevents.00000001.gauntlet")
		info, err := os.Stat(path)
		if err != nil || os.Truncate(path, min(size, info.Size())) != nil {
			t.Fatal(err)
		}
		write(t, dir, 35, 10, 20, 30, 40, 50)
		write(t, dir, 40, 10, 20, 30, 40, 60)
		if got := points(t, dir); !slices.Equal(got, []int64{10, 20, 30, 40, 60}) {
			t.Fatalf("torn at byte %d: %v", size, got)
		}
		if size >= info.Size() {
			return
		}
	}
}

func TestAPointAllocatesNothing(t *testing.T) {
	w, err := Open(t.TempDir(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if allocations := testing.AllocsPerRun(100, func() { _ = w.Add(w.latest+1, Scalar{"x", 1}, Scalar{"y", 2}) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// FuzzRecords wants whatever is read as a record to be written the same way.
func FuzzRecords(f *testing.F) {
	f.Add(appendRecord(nil, protobuf.Message{}.Int(eventStep, 7).Bytes(eventSummary, nil)))
	f.Fuzz(func(t *testing.T, file []byte) {
		describe(file)
		if data, err := readRecord(bytes.NewReader(file), nil); err == nil && !bytes.HasPrefix(file, appendRecord(nil, data)) {
			t.Fatalf("read %q", data)
		}
	})
}
