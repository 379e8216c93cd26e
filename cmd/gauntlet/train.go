package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/shell"
)

func trainCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "train", Usage: "search a system for failures, and learn to provoke them", ArgsUsage: "CONFIG",
		Description: "CONFIG is a YAML file or the name of a preset.",
		Flags: slices.Concat(
			flagGroup("The run",
				&cli.StringFlag{Name: "out", Usage: "a new or empty `DIR` (default: under runs/)"},
				&cli.StringFlag{Name: "resume", Usage: "go on with the run in `DIR`, in place of CONFIG"},
				seedFlag(),
				setFlag(),
				warmStartFlag(),
			),
			flagGroup("When to stop",
				newKeyFlag("steps", "the budget, `N` system steps"),
				timeLimitFlag(),
				keySwitch{&cli.BoolFlag{Name: "stop-at-failure", Usage: "stop at the first failure"}, "stop_at_failure"},
				&cli.BoolFlag{Name: "fail-on-finding", Usage: "exit with 1 if any failure is found"},
			),
			flagGroup("Computing",
				backendFlag(),
				deviceFlag(),
				newKeyFlag("threads", "use at most `N` threads for networks"),
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			summary, err := startOrResume(ctx, c, out.progress)
			if err = out.summary(summary, err, describeRun); err == nil && c.Bool("fail-on-finding") && summary.Failures > 0 {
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
		// An earlier run's config loads even with a slip or a secret in it.
		if err := cmp.Or(job.RefuseSlips(), job.RefuseSecrets()); err != nil {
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
	return run.Resume(ctx, c.String("resume"), changes, nil, watcher)
}

func describeRun(w io.Writer, s *run.Summary) {
	fmt.Fprintf(w, "The run is in %s. Next:\n", s.Out)
	if s.Status != run.Finished && s.Status != run.FirstFailure {
		fmt.Fprintf(w, "  gauntlet train --resume %s   # from step %d\n", shell.Quote(s.Out), *s.CheckpointStep)
	}
	if s.Status == run.Finished && s.Failures == 0 && s.MeanReward == nil && s.Search == nil && len(s.Phases) == 0 {
		fmt.Fprintf(w, "  gauntlet train --resume %s --steps %d   # search for longer\n", shell.Quote(s.Out), 3*s.Steps)
	}
	suggestViews(w, s)
	fmt.Fprintf(w, "  gauntlet eval %s\n", shell.Quote(s.Out))
}
