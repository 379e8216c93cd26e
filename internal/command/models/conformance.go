package models

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/model/mealy"
	"github.com/gauntlet/gauntlet/suite"
)

// Conforming says how to derive a conformance suite. Without Out, it is only measured.
type Conforming struct {
	Method      string
	ExtraStates int
	Out         string
}

// Conformance derives tests from the Mealy machine in a DOT file, or from an example.
func Conformance(ctx context.Context, path string, c Conforming) (*mealy.Result, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	machine, text, err := catalog.LoadMachine(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	tests, result, err := machine.Derive(ctx, mealy.Method(c.Method), c.ExtraStates)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, input.Blame(err)
	case c.Out == "":
		return result, nil
	}
	// A suite takes along what its cases name under learned/, so it needs no file but its own.
	staging, err := os.MkdirTemp("", "gauntlet-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	const copied = folder.LearnedDir + "/" + suites.MachineFile
	if err := folder.WriteBytes(filepath.Join(staging, copied), text); err != nil {
		return nil, err
	}
	entries := make([]suite.Entry, len(tests))
	for i, test := range tests {
		name := c.Method + "-" + suites.Numbered(i, len(tests)) + ".json"
		entries[i] = suite.Entry{Path: filepath.Join(staging, name), Case: conformanceCase(machine, test)}
		entries[i].System = map[string]any{"kind": "mealy", "machine": copied}
	}
	return result, suites.Write(c.Out, entries, "conformance", path, result)
}

func (c Conforming) check() error {
	switch {
	case c.ExtraStates < 0 || c.ExtraStates > mealy.MaxExtraStates:
		return input.Errorf("--extra-states is %d; it must be from 0 to %d", c.ExtraStates, mealy.MaxExtraStates)
	case c.ExtraStates > 0 && c.Method == string(mealy.Tour):
		return input.Errorf("--extra-states needs --method w or wp; a tour checks no states")
	}
	return cmp.Or(input.OneOf("--method", mealy.Method(c.Method), mealy.Tour, mealy.W, mealy.Wp), folder.RefuseUsed(c.Out))
}

// conformanceCase has names and no numbers, so that it fits any system with these inputs and outputs.
func conformanceCase(machine *mealy.Machine, test mealy.Word) *cases.Case {
	c := &cases.Case{Version: cases.Version, Exact: true, ActionNames: map[int]string{}, Trace: []cases.Moment{{}}}
	for step, output := range machine.Answers(test) {
		c.Actions, c.ActionNames[test[step]] = append(c.Actions, cases.Action{Index: test[step]}), machine.Inputs[test[step]]
		c.Trace = append(c.Trace, cases.Moment{SystemAction: machine.Outputs[output]})
	}
	return c
}
