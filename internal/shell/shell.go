// Package shell writes commands for people to paste into a POSIX shell.
package shell

import (
	"path/filepath"
	"regexp"
	"strings"
)

var safe = regexp.MustCompile(`^[\w./:=+@-]+$`)

// Quote makes a path one word that no command takes for a flag.
func Quote(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if safe.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// Replay is the command that replays a case of the run in dir. A case never starts
// a program, so that of an outside system needs the run's config.
func Replay(path, dir string, outside bool) string {
	command := "gauntlet replay " + Quote(path)
	if outside {
		command += " --config " + Quote(filepath.Join(dir, "config.yaml"))
	}
	return command
}

// Execute is the command that rehearses a case of the physical run in dir. Arming it is left to the reader.
func Execute(path, dir string) string {
	return "gauntlet execute " + Quote(path) + " --on " + Quote(filepath.Join(dir, "config.yaml"))
}
