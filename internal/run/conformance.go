package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/internal/catalog"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/model/mealy"
	"github.com/gauntlet/gauntlet/suite"
)

// Conforming says how to derive a conformance suite. Without Out, it is only measured.
type Conforming struct {
	Method      string
	ExtraStates int
	Out         string
}

// Conformance derives tests from the Mealy machine in a DOT file.
func Conformance(ctx context.Context, path string, c Conforming) (*mealy.Result, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	machine, err := mealy.Read(path)
	if err != nil {
		return nil, InputError{err}
	}
	tests, result, err := machine.Derive(ctx, mealy.Method(c.Method), c.ExtraStates)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, InputError{err}
	case c.Out == "":
		return result, nil
	}
	// A suite takes along what its cases name under learned/, so it needs no file but its own.
	staging, err := os.MkdirTemp("", "gauntlet-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	const copied = learnedDir + "/" + MachineFile
	text, err := catalog.ReadRegular(path)
	if err != nil {
		return nil, InputError{err}
	}
	if err := cmp.Or(os.Mkdir(filepath.Join(staging, learnedDir), 0o777), os.WriteFile(filepath.Join(staging, copied), text, 0o666)); err != nil {
		return nil, err
	}
	entries := make([]suite.Entry, len(tests))
	for i, test := range tests {
		name := fmt.Sprintf("%s-%0*d.json", c.Method, len(strconv.Itoa(len(tests))), i+1)
		entries[i] = suite.Entry{Path: filepath.Join(staging, name), Case: conformanceCase(machine, test)}
		entries[i].System = map[string]any{"kind": "mealy", "machine": copied}
	}
	return result, writeSuite(c.Out, entries, "conformance", path, result)
}

func (c Conforming) check() error {
	methods := []string{string(mealy.Tour), string(mealy.W), string(mealy.Wp)}
	switch {
	case !slices.Contains(methods, c.Method):
		return Inputf("there is no --method %q; %s", c.Method, setting.Suggest(c.Method, methods))
	case c.ExtraStates < 0 || c.ExtraStates > mealy.MaxExtraStates:
		return Inputf("--extra-states is %d; it must be from 0 to %d", c.ExtraStates, mealy.MaxExtraStates)
	case c.ExtraStates > 0 && c.Method == string(mealy.Tour):
		return Inputf("--extra-states needs --method w or wp; a tour checks no states")
	case c.Out != "":
		return refuseUsed(c.Out)
	}
	return nil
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
