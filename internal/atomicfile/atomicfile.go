// Package atomicfile replaces files so that a reader, or a crash, sees either the
// old contents or the new.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const suffix = ".partial"

// Write replaces path with what write produces. One process at a time may write a path.
func Write(path string, write func(io.Writer) error) error {
	// The leading dot hides the draft from Arrow's dataset readers.
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+suffix)
	err := fill(draft, write)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(draft)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// IsDraft reports whether a file name is one that an interrupted Write leaves behind.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, suffix)
}

func fill(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(write(buffered), buffered.Flush(), file.Sync(), file.Close())
}
