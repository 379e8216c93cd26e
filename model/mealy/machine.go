// Package mealy reads Mealy machines and derives conformance tests from them.
//
// A test is a word of inputs, given after a reset. An implementation passes if it answers
// each input as the machine does.
package mealy

import (
	"fmt"
	"slices"
)

// Limits on a machine, and on a suite.
const (
	MaxStates      = 2000
	MaxPairs       = 100_000 // states times inputs
	MaxTests       = 100_000
	MaxSteps       = 2_000_000
	MaxExtraStates = 20
)

// Machine answers each input with an output and moves on. It starts in state 0, and can reach all the others.
type Machine struct {
	// Source names the machine in messages.
	Source                  string
	States, Inputs, Outputs []string
	// Moves holds what may happen, by state and input: one move in a complete, deterministic machine.
	Moves [][][]Move
	// Unreachable counts the states that were left out.
	Unreachable int
}

// Move is the result of an input, and the line that says so.
type Move struct{ Output, To, Line int }

// Word is a sequence of inputs.
type Word []int

// Transitions counts the moves.
func (m *Machine) Transitions() (count int) {
	for _, row := range m.Moves {
		for _, moves := range row {
			count += len(moves)
		}
	}
	return count
}

// Answers returns the outputs to a word that a deterministic machine specifies.
func (m *Machine) Answers(word Word) []int {
	outputs, state := make([]int, len(word)), 0
	for i, input := range word {
		move := m.Moves[state][input][0]
		outputs[i], state = move.Output, move.To
	}
	return outputs
}

// Deterministic returns an error if some input has two results.
func (m *Machine) Deterministic() error {
	for state, row := range m.Moves {
		if input := slices.IndexFunc(row, func(moves []Move) bool { return len(moves) > 1 }); input >= 0 {
			return fmt.Errorf("%s:%d: the machine is nondeterministic: state %q has another transition for %q on line %d",
				m.Source, row[input][1].Line, m.States[state], m.Inputs[input], row[input][0].Line)
		}
	}
	return nil
}

// Complete returns an error if some input has no result.
func (m *Machine) Complete() error {
	for state, row := range m.Moves {
		if input := slices.IndexFunc(row, func(moves []Move) bool { return len(moves) == 0 }); input >= 0 {
			return fmt.Errorf("%s: the machine is partial: state %q has no transition for %q", m.Source, m.States[state], m.Inputs[input])
		}
	}
	return nil
}
