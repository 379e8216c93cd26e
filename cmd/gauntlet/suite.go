package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/report"
)

func suiteCommand(out *output) *cli.Command {
	return &cli.Command{Name: "suite", Usage: "shrink failures into a suite, gate a build, prepare a lab's tests", Commands: slices.Concat(
		commandGroup("From failures to a gate and a lab", buildCommand(out), suiteRunCommand(out), transferCommand(out)),
		commandGroup("Making a suite smaller", reduceCommand(out), compressCommand(out)),
		commandGroup("Killing mutants", scoreCommand(out), walksCommand(out), evolveCommand(out)),
	)}
}

func describeSuite(w io.Writer, dir string) {
	fmt.Fprintf(w, "The suite is in %s, and its report in %s.\n", dir, filepath.Join(dir, report.File))
}
