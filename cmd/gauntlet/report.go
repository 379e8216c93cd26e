package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/compare"
	"github.com/gauntlet/gauntlet/internal/command/physical"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/estimate"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/report"
)

func reportCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write report.html anew, for a run, a comparison or a suite", ArgsUsage: "DIR",
		Action: func(_ context.Context, c *cli.Command) error {
			dir, _, err := argument(c)
			if err != nil {
				return err
			}
			if err := writeReport(dir); err != nil {
				return err
			}
			path := filepath.Join(dir, report.File)
			return out.result(map[string]string{"report": path}, func(w io.Writer) { fmt.Fprintf(w, "The report is in %s.\n", path) })
		},
	}
}

// writeReport starts no system, and does not disturb work that is still going.
func writeReport(dir string) error {
	switch f := folder.At(dir); {
	case f.Has(comparison.PlanFile):
		return compare.Report(dir)
	case f.Has(folder.ConfigFile), f.Has(estimate.File):
		if err := physical.Recover(dir); err != nil {
			return err
		}
		return run.Report(dir)
	}
	return suites.Report(dir)
}
