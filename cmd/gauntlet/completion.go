package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/shell"
)

const settingUp = "Setting up"

// withFiles mends the library's scripts for zsh and fish, which offer no file beside other words.
var withFiles = strings.NewReplacer(
	"_describe 'values' opts\n", "_describe 'values' opts || _files\n",
	"complete -c gauntlet -f -a", "complete -c gauntlet -n 'not __fish_use_subcommand' -F\ncomplete -c gauntlet -f -a",
)

// adoptCompletion makes the library's command that prints the shells' scripts one like ours.
func adoptCompletion(command *cli.Command, out *output) {
	command.Hidden, command.Category, command.Usage = false, settingUp, "print a script with which a shell completes commands"
	command.Description = "bash, zsh: add 'source <(gauntlet completion SHELL)' to .bashrc or .zshrc.\n" +
		"fish: save it as ~/.config/fish/completions/gauntlet.fish.\npwsh: save it as gauntlet.ps1, and run that from your profile."
	command.OnUsageError = usageError
	command.Action = func(_ context.Context, c *cli.Command) error { return unknownCommand(c) }
	for _, shell := range command.Commands {
		render := shell.Action
		shell.Usage = "print the script for " + shell.Name
		shell.Action = func(ctx context.Context, c *cli.Command) error {
			var rendered strings.Builder
			c.Root().Writer = &rendered
			if err := render(ctx, c); err != nil {
				return err
			}
			script := withFiles.Replace(rendered.String())
			if out.json {
				return out.result(map[string]string{"shell": c.Name, "script": script}, nil)
			}
			_, err := io.WriteString(out.stdout, script)
			return err
		}
	}
}

// completer adds to the library's commands and flags the words that may follow args, which end
// with its flag that asks for completions. Where none fits, the shell completes a file's name.
func completer(args []string) cli.ShellCompleteFunc {
	return func(ctx context.Context, c *cli.Command) {
		cli.DefaultCompleteWithFlags(ctx, c)
		for _, word := range wordsFor(c, args[len(args)-2]) {
			fmt.Fprintln(plain{c.Root().Writer}, strings.ReplaceAll(word.Name, ":", `\:`)+":"+word.Summary)
		}
	}
}

func wordsFor(c *cli.Command, last string) []listed {
	wanted, all := c.ArgsUsage, catalogue()
	if c.Args().Present() && !strings.HasSuffix(wanted, "...") {
		wanted = ""
	}
	if name, isFlag := strings.CutPrefix(last, "-"); isFlag {
		at := slices.IndexFunc(slices.Concat(c.Flags, c.Root().Flags), func(flag cli.Flag) bool { return slices.Contains(flag.Names(), strings.TrimPrefix(name, "-")) })
		if at < 0 {
			return nil
		}
		if at < len(c.Flags) {
			wanted = cmp.Or(placeholder(c.Flags[at].(cli.DocGenerationFlag)), wanted)
		}
	}
	switch {
	case last == "--testers":
		return all["testers"]
	case last == "--backend":
		return []listed{{setup.OnCPU.Backend, "Gauntlet's own kernels"}, {setup.Libtorch, "PyTorch's library"}}
	case wanted == "PRESET":
		return slices.Concat(all["presets"], all["models"], []listed{{"process", "Your own system."}})
	case wanted == "FILE" && c.Name == "configurations" && last != "--out":
		return slices.Concat(all["models"], filesHere())
	case strings.Contains(wanted, "CONFIG"):
		return slices.Concat(all["presets"], filesHere())
	}
	return nil
}

// filesHere lists the configs that a preset which begins alike would hide.
func filesHere() (files []listed) {
	names, _ := filepath.Glob("*.y*ml")
	for _, name := range names {
		// Bash would put any other name on the line without its quotes.
		if shell.Quote(name) == name {
			files = append(files, listed{name, "file"})
		}
	}
	return files
}
