package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/internal/command/physical"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/report"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func executeCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "execute", Usage: "carry out a run's policy or a suite on a physical system", ArgsUsage: "DIR|SUITE",
		Description: "Without --arm this is a dry run, which sends nothing that can move anything. " +
			"The system still needs its own emergency stop and command timeout.",
		Flags: slices.Concat(
			flagGroup("The system",
				&cli.StringFlag{Name: "on", Required: true, Usage: "the `CONFIG` of the link and the guard"},
				&cli.BoolFlag{Name: "arm", Usage: "let the system move"},
				&cli.StringFlag{Name: "out", Usage: "keep an armed run in a new `DIR` (default: under runs/)"},
				setFlag(),
			),
			flagGroup("What to play",
				countFlag("episodes", 0, "play `N` episodes (default: each case once, or 10)"),
				newKeyFlag("steps", "take at most `N` steps"),
				timeLimitFlag(),
				newKeyFlag("tester", "`KIND` random plays in place of the policy, as a baseline"),
				seedFlag(),
			),
		),
		Action: func(ctx context.Context, c *cli.Command) error {
			source, changes, err := argument(c)
			if err != nil {
				return err
			}
			site, err := setup.LoadSite(c.String("on"), changes...)
			if err != nil {
				return err
			}
			execution := physical.Execution{Source: source, Episodes: int64(c.Int("episodes")), Armed: c.Bool("arm"), Out: c.String("out")}
			if execution.Armed {
				var release func()
				if execution.Out, release, err = outDir(c, "-real"); err != nil {
					return err
				}
				defer release()
			}
			return out.execute(ctx, site, execution)
		},
	}
}

func (o *output) execute(ctx context.Context, site *setup.Site, execution physical.Execution) error {
	ctx, release := holdSignals(ctx)
	defer release()
	execution.Ask = (&prompter{input: os.Stdin, progress: o.progress}).ask
	executed, err := physical.Execute(ctx, site, execution, o.progress)
	o.progress.clear()
	if errors.As(err, new(robot.Unstopped)) {
		fmt.Fprintln(o.stderr, "\n*** THE SYSTEM MAY STILL BE MOVING. USE ITS EMERGENCY STOP. ***")
	}
	if executed == nil {
		return err
	}
	err = cmp.Or(err, o.result(executed, func(w io.Writer) { describeExecution(w, executed) }))
	// Cases past a given number of episodes were not meant to be played.
	meant := executed.Confirmations
	if execution.Episodes > 0 {
		meant = meant[:min(int64(len(meant)), execution.Episodes)]
	}
	unjudged := execution.Armed && slices.ContainsFunc(meant, func(c report.Confirmation) bool { return c.Case != "" && c.Episodes == 0 })
	switch {
	case err != nil:
		// Whatever its kind, trouble after arming is no fault of the input.
		return errors.New(err.Error())
	case executed.Failures > 0:
		return errSystemFailed
	case unjudged:
		return errors.New("nothing failed, but a case could not be played to its end")
	}
	return nil
}

func describeExecution(w io.Writer, e *physical.Executed) {
	if r := e.Rehearsal; r != nil {
		describeRehearsal(w, r)
		return
	}
	describeFindings(w, e.Summary)
	if all := e.Confirmations; len(all) > 0 && all[0].Case != "" {
		fmt.Fprintf(w, "Confirmed %d of %s.\n", e.Confirmed, count(len(all), "simulated case"))
	} else if len(all) > 0 {
		fmt.Fprintf(w, "Confirmed %d of %s of failure.\n", e.Confirmed, count(len(all), "simulated kind"))
	}
	if e.Steps > 0 {
		fmt.Fprintf(w, "From reading to command took %.2f ms at the 99th percentile, or %.2f ms with the disk; %s missed the deadline.\n",
			e.Latency.Decision.P99, e.Latency.Total.P99, count(e.MissedDeadlines, "command"))
	}
	if e.StopAcknowledged {
		fmt.Fprintln(w, "The system acknowledged the stop.")
	}
	fmt.Fprintf(w, "The run is in %s. Next:\n", e.Out)
	suggestViews(w, e.Summary)
}

func describeRehearsal(w io.Writer, r *physical.Rehearsal) {
	describeLook(w, r.Looked)
	if r.Action != "" {
		fmt.Fprintf(w, "The tester would answer with %q, which the guard allows.\n", r.Action)
	}
	if len(r.Start) > 0 {
		fmt.Fprintf(w, "The first episode would start from %s, which the guard allows.\n", describeStart(r.Start))
	}
	if r.Unfenced {
		fmt.Fprintln(w, "No safety.geofence is set, so the guard does not limit where the system goes.")
	}
	episodes, resetter := "episodes until the steps are spent", "the link"
	if r.Episodes > 0 {
		episodes = count(r.Episodes, "episode")
	}
	if r.AsksPerson {
		resetter = "you"
	}
	fmt.Fprintf(w, "This was a dry run, and nothing moved. With --arm it plays %s, reset by %s.\n", episodes, resetter)
}

func describeLook(w io.Writer, l *physical.Looked) {
	if l.Observation == nil {
		fmt.Fprintf(w, "Reached %q, which cannot be observed without moving it.\n", l.System)
	} else {
		fmt.Fprintf(w, "Reached %q, which reports %s.\n", l.System, l.Described)
	}
}

// checkSite is check for a physical system.
func checkSite(ctx context.Context, c *cli.Command, out *output) error {
	name, changes, err := argument(c)
	if err != nil {
		return err
	}
	if c.IsSet("steps") {
		return input.Errorf("--steps does not apply to a physical system, which check never moves")
	}
	site, err := setup.LoadSite(name, changes...)
	if err != nil {
		return err
	}
	looked, err := physical.Check(ctx, site)
	if err != nil {
		return err
	}
	return out.result(looked, func(w io.Writer) {
		describeLook(w, looked)
		fmt.Fprintln(w, "The config is valid. Nothing moved.")
	})
}
