package selftest

import (
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
)

// faulty takes steps that are too long, and keeps a page of memory from each.
type faulty struct {
	nn.Backend
	kept [][]byte
}

func (f *faulty) Adam(parameters, gradient, mean, variance nn.Matrix, step nn.AdamStep) {
	f.kept = append(f.kept, []byte(strings.Repeat("x", 8192)))
	step.LearningRate *= 1.01
	f.Backend.Adam(parameters, gradient, mean, variance, step)
}

func TestEveryCheckNoticesAFaultyBackend(t *testing.T) {
	sound, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	backend := &faulty{Backend: sound}
	for _, check := range []Check{
		attempt("memory", func(c *Check) { c.memory(t.Context(), backend, 2000) }),
		attempt("Adam", func(c *Check) { c.conform(backend) }),
		attempt("agreement", func(c *Check) { c.agree(backend, sound) }),
	} {
		if check.Verdict != Skipped && (check.Verdict != Failed || len(check.Problems) != 1 || !strings.HasPrefix(check.Problems[0], check.Name)) {
			t.Errorf("%+v", check)
		}
	}
}

func TestCrossoverIsAboveTheKernelsLastWin(t *testing.T) {
	win, loss := func(work int) Timing { return Timing{Work: work, CPU: 2, Libtorch: 1} }, func(work int) Timing { return Timing{Work: work, CPU: 1, Libtorch: 2} }
	if work := crossover([]Timing{win(40), win(10), loss(20), win(30)}); work == nil || *work != 30 {
		t.Errorf("got %v, want 30", work)
	}
	if work := crossover([]Timing{loss(20), win(10)}); work != nil {
		t.Errorf("got %d, want none", *work)
	}
}
