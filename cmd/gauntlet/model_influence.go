package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/dataset"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/influence"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/shell"
)

type influenceResult struct {
	Path    string             `json:"path"`
	Skipped int                `json:"skipped_rows"`
	Errors  influence.Errors   `json:"errors"`
	ByKind  []influence.Errors `json:"errors_by_kind"`
}

func influenceCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "influence", Usage: "learn from logs how weather moves power plants' trust", ArgsUsage: "LOGS",
		Description: "LOGS is a CSV or Arrow file with the columns wind, radiation and trust, and optionally plant, kind and step.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Required: true, Usage: "the new safetensors `FILE`"},
			countFlag("updates", 0, "train on `N` batches (default: by the size of the logs, at most 20000)"), ownSeedFlag(),
			backendFlag(), deviceFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			name, _, err := argument(c)
			if err != nil {
				return err
			}
			path := c.String("out")
			if err := folder.RefuseExisting(path); err != nil {
				return err
			}
			logs, err := readLogs(name)
			if err != nil {
				return err
			}
			chosen, err := computing(c)
			if err != nil {
				return err
			}
			backend, err := smallBackend(chosen)
			if err != nil {
				return err
			}
			updates := c.Int("updates")
			if updates == 0 {
				updates = logs.DefaultUpdates()
			}
			function, err := influence.Learn(ctx, logs, backend, updates, int64(c.Int("seed")))
			if err != nil {
				return err
			}
			file, err := function.Marshal()
			if err != nil {
				return err
			}
			if err := folder.WriteNew(path, file); err != nil {
				return err
			}
			result := influenceResult{Path: path, Skipped: logs.Skipped}
			result.Errors, result.ByKind = influence.Score(function, logs)
			return out.result(result, result.describe)
		},
	}
}

func readLogs(path string) (*influence.Logs, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	var reader influence.Reader
	table, err := dataset.DrainSheet(data, reader.Drain, influence.Columns...)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	logs, err := reader.Finish(table)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	return logs, nil
}

func (r influenceResult) describe(w io.Writer) {
	fmt.Fprintln(w, "Mean absolute error on the last fifth of each plant's log, which was held out:")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kind\texamples\tlearned\tconstant\tpresent weather\trecent variance")
	for _, e := range append(r.ByKind, r.Errors) {
		fmt.Fprintf(table, "%s\t%d\t%.4f\t%.4f\t%.4f\t%.4f\n", e.Kind, e.Examples, e.Learned, e.Constant, e.PresentWeather, e.RecentVariance)
	}
	_ = table.Flush()
	if best := r.Errors.BestHeuristic(); best > 0 {
		fmt.Fprintf(w, "The learned function has %.3f times the error of the best heuristic.\n", r.Errors.Learned/best)
	}
	if r.Skipped > 0 {
		fmt.Fprintf(w, "Left out %s with a blank number, or of a plant with fewer than %d rows.\n", count(r.Skipped, "row"), influence.History)
	}
	fmt.Fprintf(w, "Next: gauntlet train grid --set %s\n", shell.Quote("system.influence="+r.Path))
}
