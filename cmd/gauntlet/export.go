package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/input"
)

// maxObservations bounds the memory that verifying takes.
const maxObservations = 100_000

func exportCommand(out *output) *cli.Command {
	observations := countFlag("observations", 0, "verify on at most `N` stored observations (default: 2000, or 100 for a planner)")
	return &cli.Command{
		Name: "export", Usage: "write a run's policy as ONNX or safetensors, and verify the file", ArgsUsage: "DIR",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Required: true, Usage: "the new `FILE`, ending in .onnx or .safetensors"}, observations,
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			dir, _, err := argument(c)
			if err != nil {
				return err
			}
			exporting := run.Exporting{Out: c.String("out"), Observations: c.Int("observations")}
			if exporting.Observations > maxObservations {
				return input.Errorf("--observations may be at most %d", maxObservations)
			}
			exported, err := run.Export(ctx, dir, exporting, out.progress)
			if err != nil {
				return err
			}
			return out.result(exported, func(w io.Writer) { describeExport(w, exported) })
		},
	}
}

func describeExport(w io.Writer, e *run.Exported) {
	fmt.Fprintf(w, "Wrote the %s policy to %s (%s).\n", e.Policy, e.File, count(e.Bytes, "byte"))
	describePorts(w, "input", e.Inputs)
	describePorts(w, "output", e.Outputs)
	source, v := "stored", e.Verified
	if !e.Stored {
		source = "drawn"
	}
	fmt.Fprintf(w, "Read back, it takes the policy's action on %d of %s (%s, %d different).\n",
		v.Same, count(v.States, source+" observation"), count(v.NearTies, "near-tie"), v.Different)
}

func describePorts(w io.Writer, side string, ports []run.Port) {
	for _, port := range ports {
		shape := strings.NewReplacer("-1", "n", " ", ", ").Replace(fmt.Sprint(port.Shape))
		fmt.Fprintf(w, "  %s %s: %s %s\n", side, port.Name, port.Type, shape)
		if len(port.Fields) > 0 {
			fmt.Fprint(w, wrap("    ", strings.Join(port.Fields, ", ")))
		}
	}
}
