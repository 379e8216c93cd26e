package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/internal/shell"
	"github.com/gauntlet/gauntlet/model/mealy"
)

func conformanceCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "conformance", Usage: "derive a conformance suite from a Mealy machine", ArgsUsage: "FILE.dot",
		Description: "The edges are labelled input/output, and one from __start0 points at the start state. 'suite run' plays the suite.",
		Flags: []cli.Flag{
			suiteOutFlag(false),
			&cli.StringFlag{Name: "method", Value: string(mealy.Wp), Usage: "derive them by `NAME`: tour, w or wp"},
			&cli.IntFlag{Name: "extra-states", Config: cli.IntegerConfig{Base: 10}, Usage: "with w and wp, catch implementations with up to `K` more states than the machine needs"},
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			path, _, err := argument(c)
			if err != nil {
				return err
			}
			result, err := models.Conformance(ctx, path, models.Conforming{Method: c.String("method"), ExtraStates: c.Int("extra-states"), Out: c.String("out")})
			if err != nil {
				return err
			}
			return out.result(result, func(w io.Writer) { describeConformance(w, result, c.String("out")) })
		},
	}
}

func describeConformance(w io.Writer, r *mealy.Result, dir string) {
	fmt.Fprintf(w, "The machine has %s, %s and %s.\n", count(r.States, "state"), count(r.Inputs, "input"), count(r.Transitions, "transition"))
	if r.Unreachable > 0 {
		fmt.Fprintf(w, "Left out: %s that no inputs lead to.\n", count(r.Unreachable, "state"))
	}
	if spare := r.States - r.MinimalStates; r.Method != mealy.Tour && spare > r.ExtraStates {
		fmt.Fprintf(w, "It is not minimal: %s would do. For an implementation with as many as are written, give --extra-states %d.\n", count(r.MinimalStates, "state"), spare)
	}
	fmt.Fprintf(w, "The suite by the method %s has %s of %s in all. %s\n", r.Method, count(r.Cases, "case"), count(r.Steps, "step"), r.Promise())
	if dir == "" {
		fmt.Fprintln(w, "--out SUITE keeps it.")
	} else {
		fmt.Fprintf(w, "Test your implementation with: gauntlet suite run %s --config CONFIG\n", shell.Quote(dir))
	}
}
