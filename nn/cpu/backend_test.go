package cpu_test

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

// threaded is large enough at threadedRows for several threads, and ragged on every side.
var threaded = nn.Shape{Inputs: 13, Hidden: []int{530, 270}, Outputs: 5, Dueling: true}

const threadedRows = 953

func eachKernel(t *testing.T, test func(t *testing.T, kernel string)) {
	for _, kernel := range cpu.Kernels() {
		t.Run(kernel, func(t *testing.T) { test(t, kernel) })
	}
}

// skipSlowKernel leaves large products to the best kernel in a short run.
func skipSlowKernel(t *testing.T, kernel string) {
	if testing.Short() && kernel != cpu.Kernels()[0] {
		t.Skip("slow")
	}
}

func regression(backend nn.Backend, shape nn.Shape, rows int) *nntest.Regression {
	optimizer := nn.Optimizer{LearningRate: 1e-3, MaxGradientNorm: 0.01}
	return nntest.NewRegression(randomNetwork(backend, shape), rows, optimizer, nn.Huber)
}

func threadedGradient(backend nn.Backend) []float32 {
	r := regression(backend, threaded, threadedRows)
	r.Differentiate()
	return r.Trainer.Gradient()
}

func TestConformance(t *testing.T) {
	eachKernel(t, func(t *testing.T, kernel string) {
		skipSlowKernel(t, kernel)
		nntest.Conform(t, newBackend(t, kernel, 2))
	})
}

func TestOptions(t *testing.T) {
	if got, best := newBackend(t, "", 0).Kernel(), cpu.Kernels()[0]; got != best {
		t.Errorf("the default kernel is %s, want %s", got, best)
	}
	for options, want := range map[cpu.Options]string{
		{Kernel: "mmx"}: `kernel "mmx" is not available: this machine runs `,
		{Threads: -1}:   "threads is -1",
	} {
		if _, err := cpu.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got error %v, want %q", options, err, want)
		}
	}
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	eachKernel(t, func(t *testing.T, kernel string) {
		skipSlowKernel(t, kernel)
		want := threadedGradient(newBackend(t, kernel, 1))
		for _, threads := range []int{2, 7} {
			nntest.Near(t, "gradient", threadedGradient(newBackend(t, kernel, threads)), want, 0)
		}
	})
}

// No machine runs all the vector kernels, so each is held to what AVX2 computes.
func TestVectorKernelsRoundAlike(t *testing.T) {
	const want = "485ed1fd6aa557706b62b1e218690c19308d1e512fbf539ac679e9b48d5b566a"
	shape := nn.Shape{Inputs: 13, Hidden: []int{150, 131, 70}, Outputs: 5, Dueling: true}
	for _, kernel := range slices.DeleteFunc(cpu.Kernels(), func(name string) bool { return name == "portable" }) {
		r := regression(newBackend(t, kernel, 1), shape, 77)
		for range 4 {
			r.Update()
		}
		if got := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.Trainer.State()))); got != want {
			t.Errorf("%s: the trainer's state has the checksum %s, want %s", kernel, got, want)
		}
	}
}

func TestBatchDoesNotChangeARow(t *testing.T) {
	eachKernel(t, func(t *testing.T, kernel string) {
		skipSlowKernel(t, kernel)
		backend := newBackend(t, kernel, 1)
		pass := randomNetwork(backend, threaded).NewPass(threadedRows)
		x := nntest.RandomMatrix(backend, seeded(), threadedRows, threaded.Inputs)
		together := nntest.Values(backend, pass.Forward(x))
		var alone []float32
		for i := range x.Rows {
			alone = append(alone, nntest.Values(backend, pass.Forward(x.Slice(i, i+1)))...)
		}
		nntest.Near(t, "outputs", alone, together, 0)
	})
}

func TestNoAllocation(t *testing.T) {
	eachKernel(t, func(t *testing.T, kernel string) {
		skipSlowKernel(t, kernel)
		backend := newBackend(t, kernel, 2)
		deep, _ := deepQUpdate(backend)
		score, _ := candidates("", future, 3, 5).prepare(backend)
		m, values := nntest.Filled(backend, 2, 3, 1), make([]float32, 6)
		pass, x := randomNetwork(backend, threaded).NewPass(threadedRows), nn.NewMatrix(backend, threadedRows, threaded.Inputs)
		online, target := randomNetwork(backend, small), randomNetwork(backend, small)
		works := map[string]func(){
			"deep Q":     deep,
			"candidates": score,
			"blocks":     regression(backend, threaded, 131).Update,
			"CopyFrom":   func() { target.CopyFrom(online) },
			"softmax":    func() { backend.Upload(m, values); backend.MaskedSoftmax(m, m, m); backend.Download(values, m) },
		}
		if kernel != "portable" {
			works["threads"] = func() { pass.Forward(x) }
		}
		for name, work := range works {
			// A helper grows its scratch at its first task, which may come in any run.
			if allocations := testing.AllocsPerRun(10, work); allocations != 0 {
				t.Errorf("%s allocates %v times", name, allocations)
			}
		}
	})
}

func TestHelpersExit(t *testing.T) {
	before := runtime.NumGoroutine()
	threadedGradient(newBackend(t, "", 4))
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines remain, want %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestMomentsOfDeadUnitsSkipDenormals(t *testing.T) {
	const size, leastNormal = 35, 0x1p-126
	eachKernel(t, func(t *testing.T, kernel string) {
		backend := newBackend(t, kernel, 1)
		filled := func(value float32) nn.Matrix { return nntest.Filled(backend, 1, size, value) }
		parameters, gradient, mean, variance := filled(1), filled(1e-20), filled(-1), filled(1)
		for count := 1; count <= 200; count++ {
			backend.Adam(parameters, gradient, mean, variance, nn.AdamStep{Beta1: 0.5, Beta2: 0.5, Epsilon: 1e-8, Count: count})
			for _, moment := range append(nntest.Values(backend, mean), nntest.Values(backend, variance)...) {
				if moment != 0 && max(moment, -moment) < leastNormal {
					t.Fatalf("update %d left a moment of %v", count, moment)
				}
			}
		}
		nntest.Near(t, "mean", nntest.Values(backend, mean), make([]float32, size), 0)
	})
}

func TestNothingReachesOutsideABuffer(t *testing.T) {
	backend := newBackend(t, "", 1)
	m, long := nn.NewMatrix(backend, 4, 4), nn.NewMatrix(backend, 4, 4)
	long.Offset++
	if !nntest.Panics(func() { backend.Dense(long, m, m, m, nn.Linear) }) {
		t.Error("Dense wrote past the end of a buffer")
	}
	for _, index := range []float32{-1, 4} {
		if !nntest.Panics(func() { backend.Gather(nn.NewMatrix(backend, 4, 1), m, nntest.Filled(backend, 4, 1, index)) }) {
			t.Errorf("Gather accepted block %v of 4", index)
		}
	}
}
