package mealy

import (
	"context"
	"fmt"
	"slices"
)

// Method is a way to derive tests.
type Method string

// The methods.
const (
	// Tour takes every transition, which catches every wrong output.
	Tour Method = "tour"
	// W follows every transition with all the words that tell states apart.
	W Method = "w"
	// Wp gives W's guarantee, but mostly uses just the words that identify the expected state.
	Wp Method = "wp"
)

// Result describes a derived suite.
type Result struct {
	Method      Method `json:"method"`
	States      int    `json:"states"`
	Inputs      int    `json:"inputs"`
	Outputs     int    `json:"outputs"`
	Transitions int    `json:"transitions"`
	Unreachable int    `json:"unreachable_states"`
	// Every wrong implementation of at most MinimalStates plus ExtraStates states fails the suite.
	// A tour promises no such thing, and has neither.
	MinimalStates int `json:"minimal_states,omitempty"`
	ExtraStates   int `json:"extra_states"`
	Cases         int `json:"cases"`
	Steps         int `json:"steps"`
}

// Promise says in words what passing the suite shows.
func (r *Result) Promise() string {
	if r.Method == Tour {
		return "Every transition is taken, so a wrong output on its own is caught; a wrong next state may not be."
	}
	return fmt.Sprintf("Every wrong implementation that is deterministic and has no more states than %d fails it.", r.MinimalStates+r.ExtraStates)
}

// Derive returns the tests of a method.
func (m *Machine) Derive(ctx context.Context, method Method, extraStates int) (tests []Word, result *Result, err error) {
	if err := m.Deterministic(); err != nil {
		return nil, nil, fmt.Errorf("%w; a case expects one answer, so test against it as a system.specification instead", err)
	}
	result = &Result{
		Method: method, States: len(m.States), Inputs: len(m.Inputs), Outputs: len(m.Outputs),
		Transitions: m.Transitions(), Unreachable: m.Unreachable, ExtraStates: extraStates,
	}
	if method == Tour {
		tests, err = m.tour(ctx)
	} else {
		tests, result.MinimalStates, err = m.checkStates(ctx, method, extraStates)
	}
	result.Cases = len(tests)
	for _, test := range tests {
		result.Steps += len(test)
	}
	return tests, result, err
}

func (m *Machine) tooLarge(advice string) error {
	return fmt.Errorf("%s: the suite would have more than %d cases or %d steps, which are the limits; %s", m.Source, MaxTests, MaxSteps, advice)
}

// checkStates reaches each state, goes on with every word of up to extraStates+1 inputs, and then
// checks where it is. Equivalent states are each reached too, since the implementation may have both.
func (m *Machine) checkStates(ctx context.Context, method Method, extraStates int) ([]Word, int, error) {
	if err := m.Complete(); err != nil {
		return nil, 0, fmt.Errorf("%w; add the missing transitions, or use the method tour", err)
	}
	all, classes := m.characterise()
	own := make([][]probe, len(m.States))
	tests := newTree()
	var extend func(node int32, state, more int) bool
	extend = func(node int32, state, more int) bool {
		probes := all
		if method == Wp && more == 0 {
			if own[state] == nil {
				own[state] = identify(state, len(m.States), all)
			}
			probes = own[state]
		}
		for _, p := range probes {
			tests.add(node, p.word...)
		}
		for input := 0; input < len(m.Inputs) && more > 0; input++ {
			if !extend(tests.add(node, input), m.Moves[state][input][0].To, more-1) {
				return false
			}
		}
		return tests.leaves <= MaxTests && tests.steps <= MaxSteps && ctx.Err() == nil
	}
	// States are numbered breadth first, so each is met here by a shortest word before its turn.
	reached := []int32{0}
	for state, row := range m.Moves {
		if !extend(reached[state], state, extraStates+1) {
			if ctx.Err() != nil {
				return nil, 0, context.Cause(ctx)
			}
			return nil, 0, m.tooLarge("allow fewer extra states, or use a cheaper method: wp is below w, and tour below wp")
		}
		for input, moves := range row {
			if moves[0].To == len(reached) {
				reached = append(reached, tests.add(reached[state], input))
			}
		}
	}
	return tests.words(), classes, nil
}

// tree holds words by their common beginnings. Its leaves are the tests.
type tree struct {
	nodes         []treeNode
	children      map[[2]int32]int32
	leaves, steps int
}

type treeNode struct {
	parent, input, depth int32
	inner                bool
}

func newTree() *tree { return &tree{nodes: []treeNode{{inner: true}}, children: map[[2]int32]int32{}} }

// add returns the node that a word leads to from another.
func (t *tree) add(node int32, word ...int) int32 {
	for _, input := range word {
		key := [2]int32{node, int32(input)}
		child, ok := t.children[key]
		if !ok {
			parent := &t.nodes[node]
			if t.steps++; parent.inner {
				t.leaves, t.steps = t.leaves+1, t.steps+int(parent.depth)
			}
			child, parent.inner = int32(len(t.nodes)), true
			t.children[key], t.nodes = child, append(t.nodes, treeNode{parent: node, input: key[1], depth: parent.depth + 1})
		}
		node = child
	}
	return node
}

// words lists the tests, the shortest first, so that the first to fail is easy to read.
func (t *tree) words() (words []Word) {
	for _, node := range t.nodes {
		if node.inner {
			continue
		}
		word := make(Word, node.depth)
		for ; node.depth > 0; node = t.nodes[node.parent] {
			word[node.depth-1] = int(node.input)
		}
		words = append(words, word)
	}
	slices.SortStableFunc(words, func(a, b Word) int { return len(a) - len(b) })
	return words
}
