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
	MaxLets  = 8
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

// Program is a compiled expression. It serves one goroutine at a time.
type Program struct {
	code    *vm.Program
	machine vm.VM
}

// Compile checks source against the names and types of example, which must hold only data.
func Compile(source string, example map[string]any) (*Program, error) {
	return compile(source, expr.Env(example))
}

// CompileCondition is Compile for an expression that must be true or false.
func CompileCondition(source string, example map[string]any) (*Program, error) {
	return compile(source, expr.Env(example), expr.AsBool())
}

func compile(source string, options ...expr.Option) (*Program, error) {
	if _, err := Parse(source); err != nil {
		return nil, err
	}
	options = append(options, expr.DisableAllBuiltins())
	for _, name := range functions {
		options = append(options, expr.EnableBuiltin(name))
	}
	code, err := expr.Compile(source, options...)
	if err != nil {
		return nil, located(err)
	}
	return &Program{code: code}, nil
}

// Run evaluates the expression on values with the names and types of the example.
func (p *Program) Run(values map[string]any) (any, error) {
	result, err := p.machine.Run(p.code, values)
	if err != nil {
		return nil, located(err)
	}
	return result, nil
}

// Holds runs a condition.
func (p *Program) Holds(values map[string]any) (bool, error) {
	result, err := p.Run(values)
	holds, ok := result.(bool)
	if err == nil && !ok {
		err = &Error{1, fmt.Sprintf("expected true or false, got %T", result)}
	}
	return holds, err
}
