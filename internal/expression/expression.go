// Package expression reads the expressions of model files, in a subset of the language of expr-lang
// that has no side effects and cannot reach the clock, files or the network.
package expression

import (
	"errors"
	"fmt"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// The limits of one expression.
const (
	MaxBytes = 4096
	MaxDepth = 100 // of its tree
	MaxLoops = 3   // such as all(list, ...), one inside another
	// MaxWork bounds its terms and characters once each let and each loop over a written list is spelt out.
	MaxWork = 10_000_000
)

// Error is a fault in an expression. Column counts its characters from 1.
type Error struct {
	Column  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

func located(err error) error {
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return &Error{fault.From + 1, fault.Message}
	}
	return &Error{1, err.Error()}
}

// Condition is a compiled expression that is true or false. It serves one goroutine at a time.
type Condition struct {
	code    *vm.Program
	machine vm.VM
}

// Compile checks a condition against the names and types of example, which must hold only data.
func Compile(source string, example map[string]any) (*Condition, error) {
	if _, err := Parse(source); err != nil {
		return nil, err
	}
	options := []expr.Option{expr.Env(example), expr.AsBool(), expr.DisableAllBuiltins()}
	for _, name := range functions {
		options = append(options, expr.EnableBuiltin(name))
	}
	code, err := expr.Compile(source, options...)
	if err != nil {
		return nil, located(err)
	}
	return &Condition{code: code}, nil
}

// Holds evaluates the condition on values with the names and types of the example.
func (c *Condition) Holds(values map[string]any) (bool, error) {
	result, err := c.machine.Run(c.code, values)
	if err != nil {
		return false, located(err)
	}
	holds, ok := result.(bool)
	if !ok {
		return false, &Error{1, fmt.Sprintf("expected true or false, got %T", result)}
	}
	return holds, nil
}
