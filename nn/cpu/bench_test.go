package cpu_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

var (
	deepQ  = nn.Shape{Inputs: 4, Hidden: []int{64, 64}, Outputs: 2}
	future = nn.Shape{Inputs: 11, Hidden: []int{256, 128, 64}, Outputs: 6}
	small  = nn.Shape{Inputs: 8, Hidden: []int{64, 64}, Outputs: 4}
	critic = nn.Shape{Inputs: 12, Hidden: []int{64, 64}, Outputs: 1}
	wide   = nn.Shape{Inputs: 128, Hidden: []int{1024, 1024, 1024}, Outputs: 16}
)

type benchCase struct {
	name string
	// prepare returns the work to time and the multiplications in it.
	prepare func(backend nn.Backend) (work func(), multiplications int)
}

func runCases(b *testing.B, threads int, cases ...benchCase) {
	for _, kernel := range cpu.Kernels() {
		for _, c := range cases {
			b.Run(kernel+"/"+c.name, func(b *testing.B) {
				work, multiplications := c.prepare(newBackend(b, kernel, threads))
				work()
				for b.Loop() {
					work()
				}
				reportRate(b, multiplications)
			})
		}
	}
}

// reportRate counts the products with zero that a kernel skips, so a network can exceed the peak.
func reportRate(b *testing.B, multiplications int) {
	b.ReportMetric(2*float64(multiplications)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

func BenchmarkProduct(b *testing.B) {
	var cases []benchCase
	for _, size := range []int{64, 100, 256, 333, 512, 1000, 1024} {
		cases = append(cases, benchCase{fmt.Sprint(size), func(backend nn.Backend) (func(), int) {
			random := seeded()
			x, w := nntest.RandomMatrix(backend, random, size, size), nntest.RandomMatrix(backend, random, size, size)
			y, bias := nn.NewMatrix(backend, size, size), nn.NewMatrix(backend, 1, size)
			return func() { backend.Dense(y, x, w, bias, nn.Linear) }, size * size * size
		}})
	}
	runCases(b, 1, cases...)
}

func BenchmarkUpdate(b *testing.B) {
	runCases(b, 1, benchCase{"deep-q", deepQUpdate}, benchCase{"future", futureUpdate}, update("wide", wide, 8192))
}

func BenchmarkInference(b *testing.B) {
	runCases(b, 1, inference("deep-q", deepQ), inference("small", small),
		candidates("1x90", future, 1, 90), candidates("64x100", future, 64, 100), candidates("1x10000", critic, 1, 10000))
}

func BenchmarkThreads(b *testing.B) {
	for _, threads := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
		b.Run(fmt.Sprint(threads), func(b *testing.B) {
			runCases(b, threads, benchCase{"deep-q", deepQUpdate}, update("future-4096", future, 4096), update("wide", wide, 8192))
		})
	}
}

func deepQUpdate(backend nn.Backend) (func(), int) {
	const rows = 32
	random := seeded()
	online, target := randomNetwork(backend, deepQ), randomNetwork(backend, deepQ).NewPass(rows)
	trainer := nn.NewTrainer(online, rows, nn.Optimizer{LearningRate: 1e-4, MaxGradientNorm: 10})
	matrix := func(cols int) nn.Matrix { return nntest.RandomMatrix(backend, random, rows, cols) }
	x, next, rewards, dq := matrix(deepQ.Inputs), matrix(deepQ.Inputs), matrix(1), matrix(deepQ.Outputs)
	best, goal, taken, slope := matrix(1), matrix(1), matrix(1), matrix(1)
	mask, discount := nntest.Filled(backend, rows, deepQ.Outputs, 1), nntest.Filled(backend, rows, 1, 0.99)
	ones, loss := nntest.Filled(backend, rows, 1, 1), nn.NewMatrix(backend, 1, 1)
	actions := ones
	return func() {
		q := target.Forward(next)
		backend.MaskedArgmax(best, q, mask)
		backend.Gather(goal, q, best)
		backend.MultiplyAdd(goal, goal, discount, rewards)
		backend.Gather(taken, trainer.Forward(x), actions)
		backend.Loss(loss, slope, taken, goal, ones, nn.Huber)
		backend.Scatter(dq, slope, actions)
		trainer.Backward(dq)
		trainer.Step()
	}, rows * (weights(deepQ) + updateCost(deepQ))
}

// futureUpdate is one step of a tester that learns and then scores its candidates.
func futureUpdate(backend nn.Backend) (func(), int) {
	learn, learning := update("", future, 64).prepare(backend)
	score, scoring := candidates("", future, 1, 90).prepare(backend)
	return func() { learn(); score() }, learning + scoring
}

func update(name string, shape nn.Shape, rows int) benchCase {
	return benchCase{name, func(backend nn.Backend) (func(), int) {
		optimizer := nn.Optimizer{LearningRate: 1e-4, MaxGradientNorm: 10}
		return nntest.NewRegression(randomNetwork(backend, shape), rows, optimizer, nn.SquaredError).Update, rows * updateCost(shape)
	}}
}

func inference(name string, shape nn.Shape) benchCase {
	return benchCase{name, func(backend nn.Backend) (func(), int) {
		pass, x := randomNetwork(backend, shape).NewPass(1), nntest.RandomMatrix(backend, seeded(), 1, shape.Inputs)
		return func() { pass.Forward(x) }, weights(shape)
	}}
}

func candidates(name string, shape nn.Shape, states, each int) benchCase {
	const features = 2
	return benchCase{name, func(backend nn.Backend) (func(), int) {
		random, rows, common := seeded(), states*each, shape.Inputs-features
		shared, own := nntest.RandomMatrix(backend, random, states, common), nntest.RandomMatrix(backend, random, rows, features)
		pass := randomNetwork(backend, shape).NewPass(rows)
		return func() { pass.ForwardShared(shared, own) }, rows*weights(shape) - (rows-states)*common*shape.Hidden[0]
	}}
}

func weights(shape nn.Shape) int {
	count := 0
	for _, layer := range shape.Layers() {
		count += layer.Inputs * layer.Outputs
	}
	return count
}

// updateCost counts a row's multiplications. The first layer needs no input gradient.
func updateCost(shape nn.Shape) int { return 3*weights(shape) - shape.Inputs*shape.Hidden[0] }

func randomNetwork(backend nn.Backend, shape nn.Shape) *nn.Network {
	network := nn.NewNetwork(backend, shape)
	network.Randomize(seeded())
	return network
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func newBackend(t testing.TB, kernel string, threads int) *cpu.Backend {
	t.Helper()
	backend, err := cpu.New(cpu.Options{Kernel: kernel, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	return backend
}
