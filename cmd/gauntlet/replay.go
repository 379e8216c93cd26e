package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/suite"
)

func replayCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "replay", Usage: "repeat a case step by step; exit with 1 if the system fails", ArgsUsage: "CASE",
		Flags: []cli.Flag{
			configFlag(),
			learnedFlag(),
			countFlag("runs", 0, "repeat it `N` times (default: once, or ten times if that departs from the recording)"),
			toleranceFlag(),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			path, changes, err := argument(c)
			if err != nil {
				return err
			}
			replayed, err := suites.Replay(ctx, path, suites.Replaying{Config: c.String("config"), Overrides: changes, Learned: c.String("learned"), Runs: c.Int("runs"), Show: out.text()})
			if err != nil {
				return err
			}
			return cmp.Or(out.result(replayed, func(w io.Writer) { describeReplay(w, replayed) }), verdictErrors[replayed.Verdict])
		},
	}
}

var verdictErrors = map[suite.Verdict]error{
	suite.Failed:       errSystemFailed,
	suite.Flaky:        errSystemFailed,
	suite.Inconclusive: errors.New("no verdict: the system did not let the case be played to its end"),
}

func describeReplay(w io.Writer, r *suites.Replayed) {
	if r.RecordedVersion != "" && r.SystemVersion != r.RecordedVersion {
		fmt.Fprintf(w, "The case was recorded on version %q; this is %q.\n", r.RecordedVersion, r.SystemVersion)
	}
	if d := r.FirstDifference; d != nil {
		fmt.Fprintf(w, "The first difference from the recording is at step %d: %s.\n", d.Step, d.What)
	}
	for _, other := range r.OtherFailures {
		fmt.Fprintf(w, "Another failure occurred: %s.\n", other)
	}
	fmt.Fprintf(w, "Verdict: %s. Reproduced %s in %d of %s.\n", r.Verdict, env.FailureTitle(r.Failure, r.Signature), r.Reproduced, count(r.Runs, "run"))
}
