package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/command/run"
)

func serveCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "serve", Usage: "offer a game to another tester, over the process protocol", ArgsUsage: "CONFIG",
		Description: "Requests come on standard input and replies go to standard output, one JSON object a line. " +
			"Steps and failures are counted as for Gauntlet's own testers. With --json the summary is the last line.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "keep cases, datasets and a report in the new or empty `DIR`"},
			newKeyFlag("steps", "the budget, `N` system steps (default: none)"),
			newKeyFlag("seed", "the seed `N` of the episodes that the tester gives none"),
			setFlag(),
		},
		Action: func(ctx context.Context, c *cli.Command) error {
			name, changes, err := argument(c)
			if err != nil {
				return err
			}
			// A tester that dies would otherwise take the server, and its summary, with it.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			summary, err := run.Serve(ctx, run.Serving{Config: name, Overrides: changes, Out: c.String("out"), Requests: os.Stdin, Replies: out.stdout}, out.progress)
			out.progress.clear()
			if summary == nil {
				return err
			}
			if out.printed = true; out.json {
				return cmp.Or(err, json.NewEncoder(out.stdout).Encode(summary))
			}
			describeFindings(plain{out.stderr}, summary)
			suggestViews(plain{out.stderr}, summary)
			return err
		},
	}
}
