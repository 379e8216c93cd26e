package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Config says how to start a system and how long to bear with it.
type Config struct {
	Command      []string      `yaml:"command" help:"the program and its arguments, as a list; no shell is involved"`
	Dir          string        `yaml:"dir" path:"true" help:"the folder in which the program runs"`
	Timeout      time.Duration `yaml:"timeout" above:"0" help:"the longest wait for one reply"`
	StartTimeout time.Duration `yaml:"start_timeout" above:"0" help:"the longest wait for the program to start and answer hello"`
	Restarts     int           `yaml:"restarts" min:"0" help:"how often a lost system is restarted, counted across all lanes"`
	// Secrets become *** wherever Gauntlet repeats what the program printed.
	Secrets []string `yaml:"-"`
	// NewController is for a system that declares "control".
	NewController NewController `yaml:"-"`
}

// DefaultConfig returns every setting but the command.
func DefaultConfig() Config {
	return Config{Dir: ".", Timeout: 30 * time.Second, StartTimeout: 120 * time.Second, Restarts: 3}
}

// SetDefaults lets a config file hold a Config as an optional section.
func (c *Config) SetDefaults() { *c = DefaultConfig() }

// findProgram checks the config and returns the path of the program to run.
func (c Config) findProgram() (string, error) {
	if err := setting.Check(c); err != nil {
		return "", err
	}
	if len(c.Command) == 0 || c.Command[0] == "" {
		return "", setting.Errorf("command", "name the program to run, as in [python3, my_system.py]")
	}
	dir, err := filepath.Abs(c.Dir)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return "", setting.Errorf("dir", "there is no folder %q", c.Dir)
	}
	name := c.Command[0]
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	program, err := exec.LookPath(name)
	if err != nil {
		return "", setting.Errorf("command", "cannot run %q: %v%s", c.Command[0], rootCause(err), commandHint(dir, c.Command[0]))
	}
	return program, nil
}

func commandHint(dir, name string) string {
	_, err := os.Stat(filepath.Join(dir, name))
	switch {
	case err == nil && filepath.Base(name) == name:
		return "; write ./" + name + " for the file in dir, or put its interpreter first"
	case err != nil && strings.ContainsAny(name, " \t\n"):
		return "; give each argument as its own item, as in [python3, my_system.py]"
	}
	return ""
}

// rootCause drops the layers of an error that only repeat the program's name.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
