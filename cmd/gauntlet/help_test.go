package main

import (
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/version"
)

func wordsOf(t *testing.T, wantCode int, words ...string) string {
	t.Helper()
	var text strings.Builder
	if code := execute(t.Context(), words, &text, &text); code != wantCode {
		t.Errorf("%q: exit code %d: %s", words, code, &text)
	}
	return text.String()
}

func TestEveryHelpPageFitsAScreen(t *testing.T) {
	const screenHeight = 30
	pages := []string{"gauntlet compare --slurm", "gauntlet completion"}
	var visit func(name string, c *cli.Command)
	visit = func(name string, c *cli.Command) {
		pages = append(pages, name)
		for _, sub := range c.VisibleCommands() {
			visit(name+" "+sub.Name, sub)
		}
		for _, flag := range c.Flags {
			if described := flag.(cli.DocGenerationFlag); described.TakesValue() == (placeholder(described) == "") {
				t.Errorf("%s --%s: its usage does not match whether it takes a value", name, flag.Names()[0])
			}
		}
	}
	visit("gauntlet", rootCommand(&output{}))
	for _, name := range pages {
		page := wordsOf(t, exitDone, append(strings.Fields(name), "--help")...)
		if lines := strings.Count(page, "\n"); lines > screenHeight || !strings.HasPrefix(page, "Usage: "+strings.TrimSuffix(name, " --slurm")) {
			t.Errorf("%s has %d lines:\n%s", name, lines, page)
		}
		for line := range strings.Lines(page) {
			if len(line) > screenWidth+1 {
				t.Errorf("%s: too wide: %s", name, line)
			}
		}
	}
	if top := wordsOf(t, exitDone, "gauntlet"); !regexp.MustCompile(`(?s)\n  train .*\n  suite .*\n  execute `).MatchString(top) {
		t.Error(top)
	}
}

func TestAMistakeNamesWhatWasMeant(t *testing.T) {
	for typed, want := range map[string]string{
		"trian vacuum --steps 5":  `did you mean "train"?`,
		"suite biuld run --out x": `did you mean "build"?`,
		"build run":               `did you mean "gauntlet suite build"?`,
		"model distance btween":   `did you mean "between"?`,
		"version":                 `did you mean "--version"?`,
		"--vrsion":                `did you mean "--version"?`,
		"suite run x --junti a":   `did you mean "--junit"?`,
		"completion bahs":         `did you mean "bash"?`,
		"help trian":              `"train"`,
	} {
		if got := wordsOf(t, exitBadInput, strings.Fields("gauntlet "+typed)...); !strings.Contains(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("%s: %s", typed, got)
		}
	}
}

func TestVersion(t *testing.T) {
	build := resultOf[map[string]any](t, "--version")
	if build["version"] != version.Number || build["platform"] != runtime.GOOS+"/"+runtime.GOARCH || build["go"] != runtime.Version() || build["kernel"] == "" {
		t.Error(build)
	}
	if text := wordsOf(t, exitDone, "gauntlet", "--version"); !strings.HasPrefix(text, "gauntlet "+version.Number+"\n") {
		t.Error(text)
	}
}
