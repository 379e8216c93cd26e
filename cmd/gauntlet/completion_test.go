//go:build unix

package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/internal/folder"
)

// askShell has, for each shell, a program that prints what its completion offers for the line in $LINE.
var askShell = map[string]string{
	"bash": `source <(gauntlet completion bash)
COMP_LINE=$LINE COMP_WORDS=($LINE); [[ $LINE == *' ' ]] && COMP_WORDS+=(''); COMP_CWORD=$((${#COMP_WORDS[@]}-1))
__gauntlet_bash_autocomplete
if (( ${#COMPREPLY[@]} )); then printf '%s\n' "${COMPREPLY[@]}"; else compgen -f -- "${COMP_WORDS[COMP_CWORD]}"; fi`,
	"fish": `gauntlet completion fish | source; complete -C "$LINE"`,
	// Zsh completes only at a terminal.
	"zsh": `zmodload zsh/zpty; zpty z zsh -f
zpty -w z 'autoload compinit; compinit -u -D; source <(gauntlet completion zsh); bindkey -e'
zpty -w z "$LINE"$'\t\C-aecho \C-e END$((1+1))'
zpty -r z said '*END2*'; print -r -- $said; zpty -d z`,
}

func TestShellsComplete(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"mine.yaml", "runs/first/case.json"} {
		if err := folder.WriteBytes(filepath.Join(dir, name), nil); err != nil {
			t.Fatal(err)
		}
	}
	for shell, program := range askShell {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			for line, want := range map[string]string{
				"gauntlet suite com":            "compress",
				"gauntlet train --stop":         "--stop-at-failure",
				"gauntlet train cind":           "cinderella",
				"gauntlet train runs/f":         "runs/first",
				"gauntlet replay x --config mi": "mine.yaml",
			} {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				command := exec.CommandContext(ctx, shell, "-c", program)
				command.Dir = dir
				command.Env = append(command.Environ(), "LINE="+line, "HOME="+t.TempDir(), "TERM=dumb")
				said, err := command.CombinedOutput()
				if cancel(); !strings.Contains(string(said), want) {
					t.Errorf("%s: %v: %s", line, err, said)
				}
			}
		})
	}
}
