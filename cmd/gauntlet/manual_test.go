package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// smallBudgets are flags added to the manual's commands, so that all of them run in a minute or two.
var smallBudgets = map[string]string{
	"train":    "--steps 300",
	"compare":  "--steps 100 --seeds 2",
	"eval":     "--episodes 5",
	"estimate": "--episodes 200",
}

// manualPrelude gives gauntlet the budget's flags, and ends the page at a wrong exit code.
const manualPrelude = `
set -o pipefail
trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
gauntlet() { eval "command gauntlet \"\$@\" $budget"; }
expect() { [ "$1" = "$2" ] || { echo "$3: exit code $1, want $2"; exit 1; }; }
`

func TestManualRuns(t *testing.T) {
	peertest.Long(t)
	folders := []string{filepath.Dir(peertest.Python(t)), os.Getenv("PATH"), filepath.Dir(peertest.Node(t))}
	environment := append(os.Environ(),
		"PATH="+strings.Join(folders, string(os.PathListSeparator)),
		"PYTHONPATH="+filepath.Join(peertest.Root(), "python"),
		// A guide edits a module without changing its size, maybe within the second that a cache notes.
		"PYTHONDONTWRITEBYTECODE=1",
	)
	root := commandTree(t)
	for _, page := range readManual(t) {
		t.Run(path.Base(page.path), func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			shell := exec.CommandContext(ctx, "bash", "-c", page.script(root))
			shell.Dir, shell.Env, shell.WaitDelay = page.folder(t), environment, time.Second
			out, err := shell.CombinedOutput()
			if t.Logf("%s", out); err != nil {
				t.Error(err)
			}
		})
	}
}

func (p manualPage) script(root *cli.Command) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	lines, budgets := []string{manualPrelude}, maps.Clone(smallBudgets)
	for _, step := range p.steps {
		switch {
		case step.budgetOf != "":
			budgets[step.budgetOf] = step.budget
		case step.file != "":
			lines = append(lines, fmt.Sprintf("mkdir -p %s; printf %%s %s >> %s", quote(path.Dir(step.file)), quote(step.text), quote(step.file)))
		case !step.skipped:
			var budget string
			// A run that is resumed has its budget.
			if command, _ := commandIn(root, step.command); command != nil && !strings.Contains(step.command, "--resume") {
				budget = budgets[strings.TrimPrefix(command.FullName(), "gauntlet ")]
			}
			lines = append(lines,
				fmt.Sprintf(`budget=%s; echo "[${SECONDS}s]" $ %s "$budget"`, quote(budget), quote(step.command)),
				step.command,
				fmt.Sprintf("expect $? %d %s:%d", step.exit, p.path, step.line))
		}
	}
	return strings.Join(lines, "\n")
}

var checkoutPath = regexp.MustCompile(`(?:^|[ ='])(?:\./)?((?:bench|checkpoints|cmd|configs|env|internal|python)/[\w./-]*)`)

// folder is where the page is followed: in an empty folder, or, if it names one of the checkout's
// files, among links to the checkout's folders.
func (p manualPage) folder(t *testing.T) string {
	dir := t.TempDir()
	if !slices.ContainsFunc(p.steps, func(step manualStep) bool { return !step.skipped && checkoutPath.MatchString(step.command) }) {
		return dir
	}
	entries, err := os.ReadDir(peertest.Root())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name != "runs" && name != "docs" {
			if err := os.Symlink(filepath.Join(peertest.Root(), name), filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

// commandTree runs the root once, which links the commands and adds the library's own.
func commandTree(t *testing.T) *cli.Command {
	root := rootCommand(&output{stdout: io.Discard, stderr: io.Discard})
	if err := root.Run(t.Context(), []string{"gauntlet", "--help"}); err != nil {
		t.Fatal(err)
	}
	return root
}

var invocation = regexp.MustCompile(`(?:^|[ (])gauntlet ([^|;&>]*)`)

// commandIn returns the command of gauntlet that a line calls, if any, and the words after its name.
func commandIn(root *cli.Command, line string) (*cli.Command, []string) {
	match := invocation.FindStringSubmatch(line)
	if match == nil {
		return nil, nil
	}
	command, words := root, strings.Fields(match[1])
	for len(words) > 0 && command.Command(words[0]) != nil {
		command, words = command.Command(words[0]), words[1:]
	}
	return command, words
}

var (
	codeSpan = regexp.MustCompile("`([^`]+)`")
	flagWord = regexp.MustCompile(`^\[?--([\w-]+)`)
	nameWord = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// This covers what is not run: skipped commands, and those within sentences and tables.
func TestManualNamesRealCommandsAndFiles(t *testing.T) {
	root := commandTree(t)
	for _, page := range readManual(t) {
		for _, fault := range page.faults {
			t.Errorf("%s:%s", page.path, fault)
		}
		var lines []string
		for _, step := range page.steps {
			lines = append(lines, step.command)
			for _, match := range checkoutPath.FindAllStringSubmatch(step.command, -1) {
				if _, err := os.Stat(filepath.Join(peertest.Root(), strings.TrimSuffix(match[1], "..."))); err != nil {
					t.Errorf("%s:%d: there is no %s", page.path, step.line, match[1])
				}
			}
		}
		for _, span := range codeSpan.FindAllStringSubmatch(page.prose, -1) {
			line := strings.Join(strings.Fields(span[1]), " ")
			if first, _, _ := strings.Cut(line, " "); root.Command(first) != nil && strings.Contains(line, " --") {
				line = "gauntlet " + line
			}
			lines = append(lines, line)
		}
		for _, line := range lines {
			command, words := commandIn(root, line)
			if len(words) > 0 && len(command.VisibleCommands()) > 0 && nameWord.MatchString(words[0]) {
				t.Errorf("%s: %s: there is no command %s", page.path, line, words[0])
			}
			for _, word := range words {
				if flag := flagWord.FindStringSubmatch(word); flag != nil && !hasFlag(command, flag[1]) {
					t.Errorf("%s: %s: there is no flag --%s", page.path, line, flag[1])
				}
			}
		}
	}
}

func hasFlag(command *cli.Command, name string) bool {
	return name == "help" || slices.ContainsFunc(slices.Concat(command.Flags, command.Root().Flags), func(flag cli.Flag) bool {
		return slices.Contains(flag.Names(), name)
	})
}

var (
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages, anchors := readManual(t), map[string]bool{}
	for _, page := range pages {
		for _, title := range heading.FindAllStringSubmatch(page.prose, -1) {
			anchors[page.path+"#"+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
		}
	}
	for _, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(page.prose, ""), -1) {
			target := page.path
			if link[1] != "" {
				target = path.Join(path.Dir(page.path), link[1])
			}
			if _, err := os.Stat(filepath.Join(peertest.Root(), target)); err != nil || link[2] != "" && !anchors[target+"#"+link[2]] {
				t.Errorf("%s: the link %s leads nowhere", page.path, link[0][1:])
			}
		}
	}
}
