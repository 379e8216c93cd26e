//go:build unix

package shell

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAShellReadsTheCommandAsItWasMeant(t *testing.T) {
	for _, dir := range []string{"runs/a-1", "my run", `it's "$HOME" * ~ \ ; ` + "`pwd`", "two\nlines", "läuft", "-x"} {
		path, config := filepath.Join(dir, "case.json"), filepath.Join(dir, "config.yaml")
		got, err := exec.Command("sh", "-c", `gauntlet() { printf '%s|' "$@"; }; `+Replay(path, dir, true)).Output()
		if dir == "-x" {
			path, config = "./"+path, "./"+config
		}
		if want := strings.Join([]string{"replay", path, "--config", config, ""}, "|"); err != nil || string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
