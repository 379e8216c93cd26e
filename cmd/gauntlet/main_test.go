package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gauntlet": main, "kettle": kettle, "ladder": ladder, "rover": rover})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		// Hundreds of short commands would spend a good part of their time collecting garbage.
		Setup: func(e *testscript.Env) error {
			e.Setenv("GOGC", "400")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "same": same, "pick": pick, "truncate": truncate},
	})
}

// exits CODE PROGRAM ARG... runs a program, which must give that exit code. An error
// must take one line, after any warnings, and --json must give exactly one object.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, code := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d", code)
	}
	stderr := ts.ReadFile("stderr")
	if _, last, _ := strings.Cut(stderr, "gauntlet: "); code >= exitBadInput && strings.Count(last, "\n") != 1 {
		ts.Fatalf("the error is not one line")
	}
	if args[len(args)-1] == "--json" {
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), new(map[string]any)))
	}
}

// same KEY A B compares one key of two JSON files.
func same(ts *testscript.TestScript, negated bool, args []string) {
	var a, b map[string]any
	ts.Check(errors.Join(json.Unmarshal([]byte(ts.ReadFile(args[1])), &a), json.Unmarshal([]byte(ts.ReadFile(args[2])), &b)))
	if key := args[0]; a[key] == nil || (a[key] == b[key]) == negated {
		ts.Fatalf("%s is %v and %v", key, a[key], b[key])
	}
}

// pick PATTERN FILE copies the first match.
func pick(ts *testscript.TestScript, _ bool, args []string) {
	matches, err := fs.Glob(os.DirFS(ts.MkAbs(".")), args[0])
	if len(matches) == 0 {
		ts.Fatalf("no match: %v", err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(matches[0])), 0o666))
}

// truncate FILE cuts a file in half.
func truncate(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))/2)))
}

func summaryOf(t *testing.T, args ...any) run.Summary {
	t.Helper()
	return resultOf[run.Summary](t, args...)
}

// resultOf runs a command within the test's own process.
func resultOf[R any](t testing.TB, args ...any) (result R) {
	t.Helper()
	words := []string{"gauntlet", "--json"}
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	var stdout strings.Builder
	if code := execute(t.Context(), words, &stdout, t.Output()); code != exitDone {
		t.Fatalf("%q: exit code %d", words, code)
	}
	if err := json.Unmarshal([]byte(stdout.String()), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

// long marks a test that trains in earnest.
func long(t *testing.T) {
	t.Helper()
	peertest.Long(t)
	t.Parallel()
}

// budget is brief unless the long tests are asked for.
func budget(brief, thorough int) int {
	if os.Getenv("GAUNTLET_LONG_TESTS") == "" {
		return brief
	}
	return thorough
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeConfig(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
