package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/run"
)

func reportCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write report.html anew, for a suite, or a run or a comparison in any state", ArgsUsage: "DIR",
		Action: func(_ context.Context, c *cli.Command) error {
			dir, _, err := argument(c)
			if err != nil {
				return err
			}
			path, err := run.Report(dir)
			if err != nil {
				return err
			}
			return out.result(map[string]string{"report": path}, func(w io.Writer) { fmt.Fprintf(w, "The report is in %s.\n", path) })
		},
	}
}
