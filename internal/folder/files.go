package folder

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/input"
)

// Exists reports whether path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Absolute is empty only if the working folder is gone.
func Absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return whole
}

// RefuseExisting returns an error if path names anything, even a broken link, or lies under a file.
func RefuseExisting(path string) error {
	switch _, err := os.Lstat(path); {
	case err == nil:
		return input.Errorf("%s already exists; choose another file", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return input.Blame(err)
	}
}

// WriteFile makes a file whole or not at all, and the folders above it.
func WriteFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, write)
}

// WriteBytes is [WriteFile] for what is at hand.
func WriteBytes(path string, data []byte) error {
	return WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteJSON is [WriteFile] for a value that people may read too.
func WriteJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return WriteBytes(path, append(text, '\n'))
}

// WriteNew is [WriteBytes] for a file that a user has named, and that must not exist.
func WriteNew(path string, data []byte) error {
	if err := RefuseExisting(path); err != nil {
		return err
	}
	return WriteBytes(path, data)
}
