package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/run"
)

// maxObservations bounds the memory that verifying takes.
const maxObservations = 100_000

func exportCommand(out *output) *cli.Command {
	observations := countFlag("observations", 0, "verify on at most `N` stored observations (default: 2000, or 100 for a planner)")
	episodes := countFlag("episodes", 0, "compare a distilled policy with its planner over `N` episodes (default: 100, or none on an outside system)")
	return &cli.Command{
		Name: "export", Usage: "write a run's policy as ONNX or safetensors, and verify the file", ArgsUsage: "DIR",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Required: true, Usage: "the new `FILE`, ending in .onnx or .safetensors"}, observations, episodes,
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			dir, _, err := argument(c)
			if err != nil {
				return err
			}
			exporting := run.Exporting{Out: c.String("out"), Observations: c.Int("observations"), Episodes: int64(c.Int("episodes"))}
			if exporting.Observations > maxObservations {
				return run.Inputf("--observations may be at most %d", maxObservations)
			}
			progress := newProgress(out.stderr)
			exported, err := run.Export(ctx, dir, exporting, progress)
			if progress.clear(); err != nil {
				return err
			}
			return out.result(exported, func(w io.Writer) { describeExport(w, exported) })
		},
	}
}

func describeExport(w io.Writer, e *run.Exported) {
	fmt.Fprintf(w, "Wrote the %s policy to %s (%s).\n", e.Policy, e.File, count(e.Bytes, "byte"))
	for _, input := range e.Inputs {
		shape := strings.NewReplacer("-1", "n", " ", ", ").Replace(fmt.Sprint(input.Shape))
		fmt.Fprintf(w, "  input %s: %s %s\n", input.Name, input.Type, shape)
	}
	source, whose, v := "stored", "policy", e.Verified
	if !e.Stored {
		source = "drawn"
	}
	if e.Distilled != nil {
		whose = "distilled policy"
	}
	fmt.Fprintf(w, "Read back, it takes the %s's action on %d of %s (%s, %d different).\n",
		whose, v.Same, count(v.States, source+" observation"), count(v.NearTies, "near-tie"), v.Different)
	d := e.Distilled
	if d == nil {
		return
	}
	fmt.Fprintf(w, "This planner searches at random, so it was distilled. The export acts as it does on %.0f%% of those observations; on a second try the planner itself does on %.0f%%.\n",
		100*d.Agreement, 100*d.SelfAgreement)
	if d.Planner == nil {
		fmt.Fprintln(w, "The system was not played. To compare failure rates on it, export with --episodes N.")
		return
	}
	rate := func(o *run.Outcome) string {
		return fmt.Sprintf("%.1f%% (95%% interval %.1f%% to %.1f%%)", 100*o.FailureRate, 100*o.FailureRateInterval[0], 100*o.FailureRateInterval[1])
	}
	fmt.Fprintf(w, "Of %s, %s failed under the export and %s under the planner.\n", count(d.Planner.Episodes, "episode"), rate(d.Distilled), rate(d.Planner))
}
