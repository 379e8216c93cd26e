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
	"github.com/gauntlet/gauntlet/internal/setup"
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
	out := &output{stdout: stdout, stderr: stderr, progress: newProgress(stderr), json: slices.Contains(args, "--json")}
	root, started := rootCommand(out), false
	_ = root.Walk(func(command *cli.Command) error {
		prepare(command, args, &started)
		return nil
	})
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

func rootCommand(out *output) *cli.Command {
	return &cli.Command{
		Name: "gauntlet", Usage: "learn to break self-adaptive systems",
		Description: "Start with 'gauntlet train vacuum'. The path from there to a real system:\n" +
			"  train -> replay, eval -> suite build -> suite run -> execute",
		Writer: out.stdout, ErrWriter: out.stderr, ExitErrHandler: func(context.Context, *cli.Command, error) {}, Suggest: true,
		ConfigureShellCompletionCommand: func(c *cli.Command) { adoptCompletion(c, out) },
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object on standard output", Destination: &out.json, Value: out.json},
			&cli.BoolFlag{Name: "version", Aliases: []string{"v"}, Usage: "print the version, the commit and the platform", Local: true},
		},
		Commands: slices.Concat(
			commandGroup("From a simulator to the real system",
				trainCommand(out), replayCommand(out), evalCommand(out), suiteCommand(out), exportCommand(out), executeCommand(out)),
			commandGroup("Studying a system or a tester",
				compareCommand(out), compareTaskCommand(out), estimateCommand(out), modelCommand(out), fineTuneCommand(out), serveCommand(out), reportCommand(out)),
			commandGroup(settingUp, listCommand(out), initCommand(out), checkCommand(out), selftestCommand(out)),
		),
		Action: func(_ context.Context, c *cli.Command) error {
			switch {
			case c.Bool("version"):
				return printVersion(out)
			case c.Args().Present() || out.json:
				return unknownCommand(c)
			}
			return cli.ShowRootCommandHelp(c)
		},
	}
}

// prepare makes a command report bad usage in one line, complete its arguments, and note when it
// gets past its flags.
func prepare(command *cli.Command, args []string, started *bool) {
	// A comma in --set belongs to the value.
	command.DisableSliceFlagSeparator = true
	command.HideHelpCommand = len(command.Commands) == 0
	command.OnUsageError, command.ShellComplete = usageError, completer(args)
	action := command.Action
	command.Action = func(ctx context.Context, c *cli.Command) (err error) {
		defer setup.CatchDeviceFailure(&err)
		if *started = true; action == nil {
			return unknownCommand(c)
		}
		return action(ctx, c)
	}
}
