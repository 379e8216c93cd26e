// Package controller runs other people's feed-forward networks from ONNX files.
//
// A graph is compiled for one observation at a time, so every shape is known. What does not
// depend on the input is computed once, and the rest becomes a list of steps over one block of
// float32 memory. Products with weights run on the kernels of nn/cpu, with their bias and ReLU.
package controller

import (
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

// Network is a compiled graph. It never changes, so runners may share it.
type Network struct {
	// Inputs counts the numbers of all of the graph's inputs, which are given one after another.
	Inputs int
	// Outputs counts the numbers of the chosen output.
	Outputs int
	// Whole says that the output holds integers, such as an action's index, rather than scores.
	Whole bool
	// Digest is the hexadecimal SHA-256 of the file and of the weights beside it.
	Digest string

	steps  []step
	memory int
	result *value
}

type step func(r *Runner)

// Runner is the working memory of one goroutine.
type Runner struct {
	network *Network
	backend *cpu.Backend
	buffer  nn.Buffer
	memory  []float32
}

func newBackend() *cpu.Backend {
	backend, _ := cpu.New(cpu.Options{Threads: 1}) // These options are always valid.
	return backend
}

// NewRunner returns a runner.
func (n *Network) NewRunner() *Runner {
	backend := newBackend()
	memory := nn.NewMatrix(backend, 1, n.memory)
	return &Runner{network: n, backend: backend, buffer: memory.Buffer, memory: cpu.Elements(memory)}
}

// Run takes [Network.Inputs] numbers and allocates nothing. The next call overwrites its result.
func (r *Runner) Run(input []float64) []float32 {
	numeric.Convert(r.memory, input[:r.network.Inputs])
	for _, step := range r.network.steps {
		step(r)
	}
	return r.at(r.network.result)
}

// value is a tensor: a constant, or a place in a runner's memory.
type value struct {
	shape        []int
	size, offset int
	// constant is nil for what depends on the input.
	constant []float32
	whole    bool
	// layer, if not nil, computes this value and can still take on a bias or a ReLU.
	layer *layer
}

func (r *Runner) at(v *value) []float32 {
	if v.constant != nil {
		return v.constant
	}
	return r.memory[v.offset : v.offset+v.size]
}
