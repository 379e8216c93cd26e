package dfa

import (
	"context"
	"fmt"
)

// The methods of learning.
const (
	// Merging is evidence-driven state merging.
	Merging = "merging"
	// Tree is Angluin-style learning with a classification tree, in a closed world.
	Tree = "tree"
)

const (
	// DefaultStates is the size at which learning gives up unless told otherwise.
	DefaultStates = 1000
	// workPerState, times the states allowed, is the most elementary steps that learning takes.
	workPerState = 150_000
)

// Learn returns an automaton of at most maxStates that agrees with every trace of the sample.
func Learn(ctx context.Context, sample *Sample, method string, maxStates int) (*Automaton, error) {
	learn, known := map[string]func(*Sample, prefixTree, *effort) (*Automaton, error){Merging: merge, Tree: classify}[method]
	if !known {
		return nil, fmt.Errorf("there is no method %q; choose %s or %s", method, Merging, Tree)
	}
	if maxStates > MaxStates {
		return nil, fmt.Errorf("an automaton may have at most %d states", MaxStates)
	}
	tree, err := newPrefixTree(sample)
	if err != nil {
		return nil, err
	}
	if sample.Count(Accept) == 0 && tree[0].verdict != Accept {
		return nil, fmt.Errorf("%s: no trace is accepted, so there is nothing to learn", sample.Source)
	}
	return learn(sample, tree, &effort{ctx: ctx, source: sample.Source, maxStates: maxStates})
}

// effort is counted in steps and not in time, so that a sample always has the same outcome.
type effort struct {
	ctx       context.Context
	source    string
	maxStates int
	work      int64
}

func (e *effort) check(states int) error {
	const advice = "the verdicts may be noisy or depend on more than the symbols, or the traces be too few; --max-states raises the limit"
	if states > e.maxStates {
		return fmt.Errorf("%s: found no automaton of up to %d states: %s", e.source, e.maxStates, advice)
	}
	if e.work > workPerState*int64(max(e.maxStates, DefaultStates)) {
		return fmt.Errorf("%s: learning reached its limit of work at %d states: %s", e.source, states, advice)
	}
	return e.ctx.Err()
}
