package torch_test

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

func residentBytes(t *testing.T) int {
	debug.FreeOSMemory()
	text, err := os.ReadFile("/proc/self/statm")
	var size, pages int
	if _, scanErr := fmt.Sscan(string(text), &size, &pages); err != nil || scanErr != nil {
		t.Fatal(err, scanErr)
	}
	return pages * os.Getpagesize()
}

func TestMemoryIsFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("it is long, and the race detector allocates")
	}
	backend := open(t, 1)
	r, input := regression(backend, tiny, 4, 0.1, nn.Huber), make([]float32, 4*tiny.Inputs)
	backend.Download(input, r.Input)
	index, mask := nn.NewMatrix(backend, 4, 1), nntest.Filled(backend, 4, tiny.Inputs, 1)
	spare, picked, loss := nn.NewMatrix(backend, 4, tiny.Inputs), nn.NewMatrix(backend, 4, 1), make([]float32, 1)
	pair := nn.NewMatrix(backend, 4, tiny.Inputs-1)
	tenUpdates := func() {
		for range 10 {
			backend.Upload(r.Input, input)
			r.Update()
		}
		backend.MaskedSoftmax(spare, r.Input, mask)
		backend.MaskedArgmax(index, spare, mask)
		backend.Gather(picked, spare, index)
		backend.MultiplyAdd(picked, picked, picked, index)
		backend.Scatter(spare, picked, index)
		backend.Duel(pair, spare)
		backend.DuelGradient(spare, pair)
		backend.Download(loss, r.Value)
	}
	// This warms up too.
	if allocations := testing.AllocsPerRun(100, tenUpdates); allocations > 0 {
		t.Errorf("ten updates allocate %v times", allocations)
	}
	before := residentBytes(t)
	for range 3000 {
		tenUpdates()
	}
	// The smallest leak, one handle an update, would take 937 KiB.
	growth := residentBytes(t) - before
	t.Logf("resident memory changed by %d KiB", growth>>10)
	if growth > 512<<10 {
		t.Error("want less than 512 KiB")
	}
}

func TestBuffersAreFreed(t *testing.T) {
	const size = 16 << 20 // large enough that malloc gives it back at once
	backend := open(t, 1)
	if backend.Kernel() != "cpu" {
		t.Skip("a GPU's memory is not the process's")
	}
	kept, dropped := backend.Alloc(size), backend.Alloc(size)
	full := residentBytes(t)
	runtime.KeepAlive(dropped)
	for deadline := time.Now().Add(10 * time.Second); residentBytes(t) > full-3*size; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("an unreachable buffer was not freed")
		}
	}
	backend.Close()
	if residentBytes(t) > full-7*size {
		t.Error("Close did not free a buffer")
	}
	runtime.KeepAlive(kept)
}
