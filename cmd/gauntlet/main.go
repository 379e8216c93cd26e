// Gauntlet learns to break self-adaptive systems.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/version"
)

// The exit codes.
const (
	exitDone = iota
	exitSystemFailed
	exitBadInput
	exitNoVerdict
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args, os.Stdout, os.Stderr))
}

// errSystemFailed sets the exit code of a command that has already said why.
var errSystemFailed = errors.New("the system failed")

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	// The flag is looked for by hand, so that even a usage error comes as JSON.
	out := &output{stdout: stdout, stderr: stderr, json: slices.Contains(args, "--json")}
	root := &cli.Command{
		Name: "gauntlet", Usage: "learn to break self-adaptive systems", Version: version.Number,
		Description: "Start with: gauntlet train vacuum",
		Writer:      stdout, ErrWriter: stderr, ExitErrHandler: func(context.Context, *cli.Command, error) {},
		Flags: []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print one JSON object on standard output", Destination: &out.json, Value: out.json}},
		Commands: []*cli.Command{
			trainCommand(out), fineTuneCommand(out), evalCommand(out), replayCommand(out), reportCommand(out), compareCommand(out),
			exportCommand(out), checkCommand(out), selftestCommand(out), listCommand(out), initCommand(out), modelCommand(out),
			estimateCommand(out),
			suiteCommand(out),
			executeCommand(out), serveCommand(out), compareTaskCommand(out),
		},
	}
	started := false
	prepare(root, &started)
	err := root.Run(ctx, args)
	code := exitNoVerdict
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errSystemFailed):
		return exitSystemFailed
	case !started || input.Is(err):
		code = exitBadInput
	}
	out.fail(err, code)
	return code
}

// prepare makes every command report bad usage in one line, and note when it gets
// past its flags.
func prepare(command *cli.Command, started *bool) {
	// A comma in --set belongs to the value.
	command.DisableSliceFlagSeparator = true
	command.OnUsageError = usageError
	var names []string
	for _, sub := range command.Commands {
		prepare(sub, started)
		if !sub.Hidden {
			names = append(names, sub.Name)
		}
	}
	action := command.Action
	command.Action = func(ctx context.Context, c *cli.Command) (err error) {
		defer setup.CatchDeviceFailure(&err)
		switch *started = true; {
		case action != nil:
			return action(ctx, c)
		case c.Args().Present():
			return input.Errorf("there is no command %q; %s", c.Args().First(), setting.Suggest(c.Args().First(), names))
		case c.Bool("json") || c != c.Root():
			return input.Errorf("name a command; %s", setting.Suggest("", names))
		}
		return cli.ShowRootCommandHelp(c)
	}
}
