package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/run"
	"github.com/gauntlet/gauntlet/internal/shell"
)

func trainCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "train", Usage: "search a system for failures, and learn a policy that provokes them", ArgsUsage: "CONFIG",
		Description: "CONFIG is a YAML file or the name of a preset.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "the new or empty `DIR` for the run (default: under runs/)"},
			&cli.StringFlag{Name: "resume", Usage: "go on with the run in `DIR`, in place of CONFIG"},
			newKeyFlag("steps", "the budget, `N` system steps"),
			newKeyFlag("seed", "the seed `N`"),
			newKeyFlag("time-limit", "stop after `TIME`, such as 90s or 2h"),
			&cli.BoolFlag{Name: "stop-at-failure", Usage: "stop at the first failure"},
			&cli.BoolFlag{Name: "fail-on-finding", Usage: "exit with 1 if any failure is found"},
			backendFlag(), deviceFlag(),
			newKeyFlag("threads", "use at most `N` threads for networks"),
			warmStartFlag(),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			summary, err := out.summarize(func(watcher run.Watcher) (*run.Summary, error) { return startOrResume(ctx, c, watcher) }, describeRun)
			if err == nil && c.Bool("fail-on-finding") && summary.Failures > 0 {
				return errSystemFailed
			}
			return err
		},
	}
}

func startOrResume(ctx context.Context, c *cli.Command, watcher run.Watcher) (*run.Summary, error) {
	if !c.IsSet("resume") {
		job, err := job(c)
		if err != nil {
			return nil, err
		}
		dir, release, err := outDir(c, "")
		if err != nil {
			return nil, err
		}
		defer release()
		return run.Train(ctx, job, dir, watcher)
	}
	if c.Args().Present() || c.IsSet("out") {
		return nil, input.Errorf("--resume takes the config and the folder from the run; leave out CONFIG and --out")
	}
	changes, err := overrides(c)
	if err != nil {
		return nil, err
	}
	return run.Resume(ctx, c.String("resume"), changes, watcher)
}

// outDir is --out, or else a free folder named after the config.
func outDir(c *cli.Command, suffix string) (dir string, release func(), err error) {
	if dir = c.String("out"); dir != "" {
		return dir, func() {}, nil
	}
	name := filepath.Base(c.Args().First())
	return folder.Reserve(strings.TrimSuffix(name, filepath.Ext(name)) + suffix)
}

func describeRun(w io.Writer, s *run.Summary) {
	fmt.Fprintf(w, "The run is in %s. Next:\n", s.Out)
	if s.Status != run.Finished && s.Status != run.FirstFailure {
		fmt.Fprintf(w, "  gauntlet train --resume %s   # from step %d\n", shell.Quote(s.Out), *s.CheckpointStep)
	}
	suggestViews(w, s)
	fmt.Fprintf(w, "  gauntlet eval %s\n", shell.Quote(s.Out))
}
