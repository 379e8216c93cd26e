package torch

import (
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

func TestEachBackEndKeepsItsThreads(t *testing.T) {
	t.Setenv(folderVariable, filepath.Dir(filepath.Dir(peertest.Python(t))))
	backends := map[int]*Backend{}
	for _, threads := range []int{1, 3, 2} {
		backend, err := Open("cpu", threads)
		if err != nil {
			t.Fatal(err)
		}
		defer backend.Close()
		backends[threads] = backend
	}
	for want, backend := range backends {
		var got uint32
		backend.enqueue(func(d *device, _ *job) { got = uint32(d.create(d.lib.threads)) })
		backend.flush()
		if int(got) != want {
			t.Errorf("libtorch uses %d threads, want %d", got, want)
		}
	}
}
