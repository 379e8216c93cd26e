// Package stl reads formulas of signal temporal logic and judges sampled traces by them.
//
// A formula is judged at the first sample, and a window holds the samples whose times lie
// in it, both ends included. Whatever the trace has not shown counts in the system's favour,
// so a robustness of at most zero always means a violation, and nothing else does.
// docs/requirements.md has the syntax and the semantics in full.
package stl

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/internal/numeric"
)

// Limits on a formula.
const (
	MaxLength = 10_000
	MaxDepth  = 64
)

// Barely is the robustness of a comparison that holds with nothing to spare, such as 1 <= 1.
const Barely = 1e-30

var infinity = math.Inf(1)

// Formula is a parsed formula. Any number of monitors may share it.
type Formula struct {
	// Signals lists the names that the formula reads, in order of appearance.
	Signals []Signal
	// Ambiguity, if set, points at a place such as the q of "always p and q", or a bare "x < 1",
	// which is judged at the first sample but seldom meant so. Whoever takes formulas from
	// people should refuse it.
	Ambiguity *Error
	// root is free of not and implies.
	root *term
}

// Signal is a name, and the column at which a formula first has it.
type Signal struct {
	Name   string
	Column int
}

// Error is a mistake in a formula. Column counts characters from 1.
type Error struct {
	Column  int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Problem) }

type operator uint8

const (
	constant operator = iota
	signal
	add
	subtract
	multiply
	divide
	power
	least
	greatest
	absolute
	squareRoot

	// From here on a term is true or false.
	above
	atLeast
	equal
	unequal
	nonzero
	zero
	and
	or
	always
	eventually
	until
	release
)

func (o operator) isNumber() bool     { return o < above }
func (o operator) isComparison() bool { return above <= o && o < and }
func (o operator) isTemporal() bool   { return o >= always }

// term is a node of a formula. An operator with one operand has it on the right.
type term struct {
	operator    operator
	left, right *term
	value       float64
	// signal indexes Formula.Signals.
	signal int
	// from and to bound a window, in ticks.
	from, to float64
}

var opposites = map[operator]operator{
	above: atLeast, atLeast: above, equal: unequal, unequal: equal, nonzero: zero, zero: nonzero,
	and: or, or: and, always: eventually, eventually: always, until: release, release: until,
}

// negated pushes a negation down to the comparisons, after which every operator is
// monotone and an upper bound of the operands gives one of the whole.
func (t *term) negated() *term {
	if t == nil {
		return nil
	}
	opposite := *t
	opposite.operator = opposites[t.operator]
	switch {
	case t.operator == above || t.operator == atLeast:
		opposite.left, opposite.right = t.right, t.left
	case !t.operator.isComparison():
		opposite.left, opposite.right = t.left.negated(), t.right.negated()
	}
	return &opposite
}

// ticks rounds a span of time to billionths, so that thirty steps of 0.1 make 3.
func ticks(span float64) float64 { return math.RoundToEven(span * 1e9) }

// Robustness judges a finished trace, given as for [Monitor.Add] with the formula's signals in order.
func (f *Formula) Robustness(samples []float64) (float64, error) {
	columns := numeric.UpTo(len(f.Signals))
	monitor := f.NewMonitor(len(columns), columns)
	err := monitor.Add(samples, true)
	return monitor.Robustness(), err
}
