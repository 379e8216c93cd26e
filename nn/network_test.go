package nn_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/nntest"
)

var shapes = []nn.Shape{
	{Inputs: 5, Outputs: 2},
	{Inputs: 5, Hidden: []int{18}, Outputs: 1},
	{Inputs: 5, Hidden: []int{9, 7}, Outputs: 3, Dueling: true},
}

func newBackend(t *testing.T, kernel string) nn.Backend {
	t.Helper()
	backend, err := cpu.New(cpu.Options{Kernel: kernel})
	if err != nil {
		t.Fatal(err)
	}
	return backend
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomNetwork(backend nn.Backend, shape nn.Shape) *nn.Network {
	network := nn.NewNetwork(backend, shape)
	network.Randomize(seeded())
	return network
}

func setParameters(t *testing.T, network *nn.Network, parameters []float32) {
	t.Helper()
	if err := network.SetParameters(parameters); err != nil {
		t.Fatal(err)
	}
}

func TestParameterLayout(t *testing.T) {
	backend := newBackend(t, "")
	network := nn.NewNetwork(backend, nn.Shape{Inputs: 2, Hidden: []int{2}, Outputs: 2, Dueling: true})
	parameters := []float32{
		1, -2, 3, -4 /* bias */, 1, 1,
		1, 2, 3, 9, 9, 9 /* bias */, 0, 2, 100,
	}
	if size := network.Shape().Size(); size != len(parameters) {
		t.Fatalf("the size is %d, want %d", size, len(parameters))
	}
	setParameters(t, network, parameters)
	nntest.Near(t, "parameters", network.Parameters(), parameters, 0)

	// The hidden layer is (8, 0), the advantages (8, 18) and the value 124.
	q := network.NewPass(3).Forward(nntest.FromValues(backend, 1, 2, []float32{1, 2}))
	nntest.Near(t, "output", nntest.Values(backend, q), []float32{119, 129}, 0)

	if err := network.SetParameters(parameters[1:]); err == nil {
		t.Error("too few parameters were accepted")
	}
}

func TestRandomizeFillsEachLayersRange(t *testing.T) {
	parameters := randomNetwork(newBackend(t, ""), nn.Shape{Inputs: 4, Hidden: []int{400}, Outputs: 5}).Parameters()
	first, second := parameters[:5*400], parameters[5*400:]
	extremes := []float32{slices.Min(first), slices.Max(first), 10 * slices.Min(second), 10 * slices.Max(second)}
	nntest.Near(t, "extremes", extremes, []float32{-0.5, 0.5, -0.5, 0.5}, 0.005)
}

func TestCopyFrom(t *testing.T) {
	backend := newBackend(t, "")
	source, target := randomNetwork(backend, shapes[2]), nn.NewNetwork(backend, shapes[2])
	want := source.Parameters()
	target.CopyFrom(source)
	setParameters(t, source, make([]float32, len(want)))
	nntest.Near(t, "parameters", target.Parameters(), want, 0)

	// These two take the same room once padded.
	other := nn.NewNetwork(backend, nn.Shape{Inputs: 5, Outputs: 3})
	if !nntest.Panics(func() { other.CopyFrom(nn.NewNetwork(backend, shapes[0])) }) {
		t.Error("copied from another shape")
	}
}

// smallCache makes ForwardShared cut even a small batch into chunks.
type smallCache struct{ nn.Backend }

func (smallCache) CacheSize() int { return 200 }

func TestForwardSharedMatchesForward(t *testing.T) {
	backend := smallCache{newBackend(t, "")}
	for _, shape := range shapes {
		pass := randomNetwork(backend, shape).NewPass(400)
		for _, c := range []struct{ states, each, common int }{
			{1, 1, 3}, {1, 250, 3}, {31, 1, 3}, {31, 4, 1}, {3, 130, 4}, {2, 3, 0}, {2, 3, 5}, {2, 0, 3},
		} {
			random, rows, features := seeded(), c.states*c.each, shape.Inputs-c.common
			shared := nntest.RandomMatrix(backend, random, c.states, c.common)
			own := nntest.RandomMatrix(backend, random, rows, features)
			var joined []float32
			for i := range rows {
				joined = append(joined, nntest.Values(backend, shared.Slice(i/c.each, i/c.each+1))...)
				joined = append(joined, nntest.Values(backend, own.Slice(i, i+1))...)
			}
			got := nntest.Values(backend, pass.ForwardShared(shared, own))
			want := nntest.Values(backend, pass.Forward(nntest.FromValues(backend, rows, shape.Inputs, joined)))
			nntest.Near(t, "outputs", got, want, 1e-6)
		}
	}
}

func TestPassRejectsTooManyRows(t *testing.T) {
	backend := newBackend(t, "")
	pass := nn.NewNetwork(backend, shapes[1]).NewPass(2)
	if !nntest.Panics(func() { pass.Forward(nn.NewMatrix(backend, 3, 5)) }) {
		t.Error("a pass for 2 rows took 3")
	}
}
