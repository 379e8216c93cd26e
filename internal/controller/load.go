package controller

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/internal/onnx"
)

// Limits on a controller.
const (
	// MaxBytes bounds a file together with the weights beside it.
	MaxBytes = 128 << 20
	// MaxValues bounds the weights and intermediate results together.
	MaxValues = 1 << 27
	// MaxInputs bounds the numbers that go in.
	MaxInputs = 1 << 16
	// MaxRank bounds the dimensions of a tensor.
	MaxRank = 8
	// maxComputed bounds one tensor that is not a constant of the file.
	maxComputed = 1 << 24
)

var errTooLarge = fmt.Errorf("with its weights it is larger than %d MiB", MaxBytes>>20)

// Load reads a file and compiles it, as [Compile] does.
func Load(path, output string) (*Network, error) {
	info, err := regular(os.Stat(path))
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxBytes {
		return nil, errTooLarge
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	weights := folder{path: filepath.Dir(path), left: MaxBytes - info.Size(), digest: sha256.New()}
	weights.digest.Write(file)
	model, err := onnx.UnmarshalWith(file, weights.read)
	if err != nil {
		return nil, err
	}
	network, err := Compile(model, output)
	if err != nil {
		return nil, err
	}
	network.Digest = hex.EncodeToString(weights.digest.Sum(nil))
	return network, nil
}

// regular refuses devices and pipes, whose reading may never end.
func regular(info fs.FileInfo, err error) (fs.FileInfo, error) {
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	return info, err
}

// folder reads the weights beside a model.
type folder struct {
	path   string
	left   int64
	digest hash.Hash
}

func (f *folder) read(name string, offset, length int64) ([]byte, error) {
	if f.left -= length; f.left < 0 {
		return nil, errTooLarge
	}
	data, err := readWithin(f.path, name, offset, length)
	if err != nil {
		return nil, fmt.Errorf("its weights are in %q, which must lie in the same folder: %w", name, err)
	}
	f.digest.Write(data)
	return data, nil
}

// readWithin follows neither a path nor a link out of the folder.
func readWithin(folder, name string, offset, length int64) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := regular(root.Stat(name))
	if err != nil {
		return nil, err
	}
	if info.Size() < offset+length {
		return nil, errors.New("that file is cut short")
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, length)
	_, err = file.ReadAt(data, offset)
	return data, err
}
