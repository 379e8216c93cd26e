package torch_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/nn"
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

func TestThreadsAgreeWithinRounding(t *testing.T) {
	train := func(threads int) []float32 {
		backend := open(t, threads)
		defer backend.Close()
		return losses(backend, regression(backend, thesis, 700, 0.05, nn.Huber), 5)
	}
	want := train(2)
	nntest.Near(t, "the same threads", train(2), want, 0)
	nntest.Near(t, "one thread", train(1), want, 1e-5)
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, device := range []string{"", "gpu", "CUDA", "cuda:", "cuda:-1", "cuda:+1", "cuda:128", "cpu:0", "0"} {
		if _, err := torch.Open(device, 1); err == nil || !strings.Contains(err.Error(), "want cpu, cuda or cuda:N") {
			t.Errorf("device %q: got error %v", device, err)
		}
	}
	if _, err := torch.Open("cpu", -1); err == nil || !strings.Contains(err.Error(), "threads is -1") {
		t.Errorf("got error %v", err)
	}
}

func TestMissingGPUIsAnError(t *testing.T) {
	open(t, 1)
	if _, err := torch.Open("cuda:99", 1); err == nil || !strings.Contains(err.Error(), "device cuda:99 is not available: ") {
		t.Errorf("got error %v", err)
	}
}

func TestTransfersLargerThanTheStagingArea(t *testing.T) {
	backend := open(t, 1)
	values := make([]float32, 9<<20+5)
	for i := range values {
		values[i] = float32(i)
	}
	whole := nntest.FromValues(backend, len(values), 1, values)
	if !slices.Equal(nntest.Values(backend, whole), values) {
		t.Error("one transfer changed the values")
	}
	// Many uploads from one reused slice, with no download between them.
	part := make([]float32, 50_000)
	for first := 0; first < len(values); first += len(part) {
		end := min(first+len(part), len(values))
		for i := first; i < end; i++ {
			values[i] = -values[i]
		}
		backend.Upload(whole.Slice(first, end), part[:copy(part, values[first:end])])
	}
	if !slices.Equal(nntest.Values(backend, whole), values) {
		t.Error("many transfers changed the values")
	}
}

func TestEdgesMatchTheKernels(t *testing.T) {
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	results := func(backend nn.Backend) (all []float32) {
		keep := func(m nn.Matrix) { all = append(all, nntest.Values(backend, m)...) }
		values := nntest.FromValues(backend, 3, 3, []float32{5, -infinity, -infinity, 1, nan, 2, nan, 1, 2})
		index := nn.NewMatrix(backend, 3, 1)
		backend.MaskedArgmax(index, values, nntest.FromValues(backend, 3, 3, []float32{0, 1, 1, 1, 1, 1, 0, 1, 1}))
		keep(index)

		random := rand.New(rand.NewPCG(1, 2))
		m := nntest.RandomMatrix(backend, random, 6, 2)
		backend.Copy(m.Slice(1, 6), m.Slice(0, 5))
		backend.MultiplyAdd(m.Slice(0, 2), m.Slice(2, 4), m.Slice(4, 6), m.Slice(0, 2))
		backend.MultiplyAdd(m, m, m, m)
		keep(m)

		// Batches of every size, none included, outnumber the views that are kept.
		network := nn.NewNetwork(backend, nn.Shape{Inputs: 3, Hidden: []int{5}, Outputs: 2, Dueling: true})
		network.Randomize(random)
		pass, x := network.NewPass(600), nntest.RandomMatrix(backend, random, 600, 3)
		for rows := range x.Rows {
			keep(pass.Forward(x.Slice(0, rows)))
		}
		keep(pass.ForwardShared(nntest.RandomMatrix(backend, random, 7, 2), nntest.RandomMatrix(backend, random, 35, 1)))
		return all
	}
	nntest.Near(t, "results", results(open(t, 1)), results(kernels(t)), 1e-5)
}

func TestBackEndsWorkSideBySide(t *testing.T) {
	results := make([][]float32, 4)
	var group sync.WaitGroup
	for i := range results {
		backend := open(t, 1)
		group.Go(func() {
			r := regression(backend, thesis, 16, 1, nn.Huber)
			for range 5 {
				// Buffers are collected on one thread while another computes.
				nn.NewMatrix(backend, 10, 10)
				runtime.GC()
				results[i] = append(results[i], losses(backend, r, 4)...)
			}
		})
	}
	group.Wait()
	for _, result := range results[1:] {
		nntest.Near(t, "losses", result, results[0], 0)
	}
}

func TestMisuseCannotReachLibtorch(t *testing.T) {
	backend, closed := open(t, 1), open(t, 1)
	own, stale := nn.NewMatrix(backend, 2, 2), nn.NewMatrix(closed, 2, 2)
	closed.Close()
	beyond := own
	beyond.Offset++
	for name, call := range map[string]func(){
		"a matrix beyond its buffer": func() { backend.Copy(own, beyond) },
		"another back end's matrix":  func() { backend.Copy(own, stale) },
		"a matrix of the kernels":    func() { backend.Copy(own, nn.NewMatrix(kernels(t), 2, 2)) },
		"an upload after Close":      func() { closed.Upload(stale, make([]float32, 4)) },
		"a download after Close":     func() { nntest.Values(closed, stale) },
	} {
		if !nntest.Panics(call) {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestRunningOutOfMemoryIsAFailure(t *testing.T) {
	backend := open(t, 1)
	defer func() {
		err, _ := recover().(error)
		if failure, ok := errors.AsType[*torch.Failure](err); !ok || !strings.Contains(failure.Error(), "an allocation of") {
			t.Errorf("got %v", err)
		}
		nntest.Near(t, "a later matrix", nntest.Values(backend, nntest.Filled(backend, 1, 2, 3)), []float32{3, 3}, 0)
	}()
	backend.Alloc(1 << 58)
}
