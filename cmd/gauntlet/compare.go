package main

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/cluster"
	"github.com/gauntlet/gauntlet/internal/command/compare"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func compareCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "compare", Usage: "set testers, settings or two versions of a system side by side", ArgsUsage: "CONFIG",
		Description: "All get the same seeds and steps, and random is always among them.",
		Flags: slices.Concat(
			flagGroup("What to compare",
				&cli.StringSliceFlag{Name: "testers", Usage: "the kinds of tester, as `A,B` (default: the config's)"},
				&cli.StringSliceFlag{Name: "grid", Usage: "try each value: `KEY=[A,B]`; may be repeated"},
				textKeyFlag("against", "compare.against", "tell new from fixed failures since the old `CONFIG`"),
				textKeyFlag("metric", "compare.metric", "the `KEY` in summary.json (default: distinct_failures)"),
			),
			flagGroup("The runs",
				&cli.StringFlag{Name: "out", Usage: "a new or empty `DIR` (default: under runs/)"},
				&cli.StringFlag{Name: "resume", Usage: "go on with the comparison in `DIR`, in place of CONFIG"},
				sectionKeyFlag("compare", "seeds", "make `N` runs of each (default: 10)"),
				newKeyFlag("steps", "each run's budget, `N` system steps"),
				newKeyFlag("seed", "the first seed `N`"),
				setFlag(),
				warmStartFlag(),
				countFlag("jobs", 0, "make `N` runs at a time (default: all that fit)"),
				backendFlag(),
				deviceFlag(),
			),
			slurmFlags(),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			outcome, err := startOrResumeComparison(ctx, c, out.progress)
			if err != nil {
				return err
			}
			if outcome.Result == nil {
				return out.result(outcome.Status, func(w io.Writer) { describeStatus(w, outcome.Status) })
			}
			return out.result(outcome.Result, func(w io.Writer) { describeComparison(w, outcome.Result) })
		},
	}
}

func startOrResumeComparison(ctx context.Context, c *cli.Command, progress *progress) (outcome cluster.Outcome, err error) {
	changes, err := compareOverrides(c)
	slurm, misused := usesSlurm(c)
	jobs := cmp.Or(c.Int("jobs"), runtime.GOMAXPROCS(0))
	switch err = cmp.Or(err, misused); {
	case err != nil:
		return outcome, err
	case c.IsSet("resume") && (c.Args().Present() || c.IsSet("out")):
		return outcome, input.Errorf("--resume takes the config and the folder from the comparison; leave out CONFIG and --out")
	case c.IsSet("resume") && slurm:
		return resumeOnSlurm(ctx, c, changes, progress)
	case c.IsSet("resume"):
		if err := cluster.Leave(ctx, c.String("resume")); err != nil {
			return outcome, err
		}
		outcome.Result, err = compare.Resume(ctx, c.String("resume"), changes, jobs, progress)
		return outcome, err
	}
	name, _, err := argument(c)
	if err != nil {
		return outcome, err
	}
	dir, release, err := outDir(c, "-comparison")
	if err != nil {
		return outcome, err
	}
	defer release()
	if slurm {
		return onSlurm(c, progress).Compare(ctx, name, changes, dir)
	}
	outcome.Result, err = compare.Start(ctx, name, changes, dir, jobs, progress)
	return outcome, err
}

// compareOverrides adds the lists of testers and of values to try.
func compareOverrides(c *cli.Command) ([]setup.Override, error) {
	changes, err := overrides(c)
	testers := strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice("testers"), ","), ",", " "))
	if c.IsSet("testers") && len(testers) == 0 {
		return nil, input.Errorf("--testers needs at least one kind; 'gauntlet list' shows them")
	}
	for i, tester := range testers {
		testers[i] = strconv.Quote(tester)
	}
	if len(testers) > 0 {
		changes = append(changes, setup.Override{Flag: "--testers", Key: "compare.testers", Value: "[" + strings.Join(testers, ", ") + "]"})
	}
	for _, axis := range c.StringSlice("grid") {
		key, values, ok := strings.Cut(axis, "=")
		if !ok {
			return nil, input.Errorf("--grid %q: write it as key.path=[a,b]", axis)
		}
		changes = append(changes, setup.Override{Flag: "--grid", Key: "compare.grid." + strings.TrimSpace(key), Value: values})
	}
	return changes, err
}
