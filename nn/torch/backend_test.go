package torch_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/nn/nntest"
	"github.com/gauntlet/gauntlet/nn/torch"
)

// open uses the peers' libtorch, on the device that GAUNTLET_TEST_DEVICE names or the CPU.
func open(t testing.TB, threads int) *torch.Backend {
	t.Setenv("GAUNTLET_LIBTORCH", filepath.Dir(filepath.Dir(peertest.Python(t))))
	backend, err := torch.Open(cmp.Or(os.Getenv("GAUNTLET_TEST_DEVICE"), "cpu"), threads)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(backend.Close)
	return backend
}

func TestConforms(t *testing.T) { nntest.Conform(t, open(t, 1)) }
