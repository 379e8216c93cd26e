package main

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/cluster"
	"github.com/gauntlet/gauntlet/internal/compare"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func compareCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "compare", Usage: "set testers, settings or two versions of a system side by side", ArgsUsage: "CONFIG",
		Description: "Every tester gets the same seeds and steps, and random is always among them.\n" +
			"The config's compare section can say all that these flags do, and name variants.",
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "testers", Usage: "the kinds of tester, as `a,b` (default: the config's)"},
			&cli.StringFlag{Name: "seeds", Usage: "make `N` runs of each (default: 10)"},
			&cli.StringFlag{Name: "out", Usage: "the new or empty `DIR` for the comparison (default: under runs/)"},
			&cli.StringFlag{Name: "resume", Usage: "go on with the comparison in `DIR`, in place of CONFIG"},
			&cli.StringSliceFlag{Name: "grid", Usage: "try each value of a setting, as `key.path=[a,b]`; may be repeated"},
			&cli.StringFlag{Name: "against", Usage: "take the system's old version from `CONFIG`, and tell which failures are new, fixed and persisting"},
			&cli.StringFlag{Name: "metric", Usage: "judge by the number at `PATH` in each run's summary.json (default: distinct_failures)"},
			countFlag("jobs", 0, "make `N` runs at a time (default: one a core, or on Slurm as many as it allows)"),
			newKeyFlag("steps", "each run's budget, `N` system steps"),
			newKeyFlag("seed", "the first seed `N`"),
			warmStartFlag(),
			backendFlag(), deviceFlag(),
			setFlag(),
		}, slurmFlags()...),
		Action: func(ctx context.Context, c *cli.Command) error {
			progress := newProgress(out.stderr)
			outcome, err := startOrResumeComparison(ctx, c, progress)
			if progress.clear(); err != nil {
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

// compareOverrides adds the flags that stand for keys of the compare section.
func compareOverrides(c *cli.Command) ([]setup.Override, error) {
	changes, err := overrides(c)
	testers := strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice("testers"), ","), ",", " "))
	if c.IsSet("testers") && len(testers) == 0 {
		return nil, input.Errorf("--testers needs at least one kind; 'gauntlet list' shows them")
	}
	for i, tester := range testers {
		testers[i] = strconv.Quote(tester)
	}
	for _, flag := range [][2]string{
		{"testers", "[" + strings.Join(testers, ", ") + "]"}, {"seeds", c.String("seeds")},
		{"metric", strconv.Quote(c.String("metric"))}, {"against", strconv.Quote(c.String("against"))},
	} {
		if name, value := flag[0], flag[1]; c.IsSet(name) {
			changes = append(changes, setup.Override{Flag: "--" + name, Key: "compare." + name, Value: value})
		}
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
