package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/run"
)

var guideFile = regexp.MustCompile("(?s)Save this as `([^`]+)`:\n\n```\\w+\n(.*?)```")

func TestTheGuideToYourOwnSystem(t *testing.T) {
	folders := []string{filepath.Dir(peertest.Python(t)), os.Getenv("PATH"), filepath.Dir(peertest.Node(t))}
	t.Setenv("PATH", strings.Join(folders, string(os.PathListSeparator)))
	t.Setenv("PYTHONPATH", filepath.Join(peertest.Root(), "python"))
	// The guide edits a module without changing its size, maybe within the second that a cache notes.
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	t.Chdir(t.TempDir())
	guide := textOf(t, filepath.Join(peertest.Root(), "docs", "own-system.md"))
	for _, file := range guideFile.FindAllStringSubmatch(guide, -1) {
		if err := os.WriteFile(file[1], []byte(file[2]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	runGuideCommands(t, guide)
	var complaint strings.Builder
	code := execute(t.Context(), []string{"gauntlet", "check", "cruise.yaml", "--set", "requirements=[]"}, t.Output(), &complaint)
	if code != exitBadInput || !strings.Contains(complaint.String(), "nothing to find") {
		t.Errorf("without requirements, check exits with %d: %s", code, complaint.String())
	}
	for _, dir := range []string{"runs/cruise", "runs/node"} {
		var summary run.Summary
		if err := json.Unmarshal([]byte(textOf(t, dir+"/summary.json")), &summary); err != nil || summary.DistinctFailures != 2 {
			t.Errorf("%s has %d distinct failures (%v)", dir, summary.DistinctFailures, err)
		}
		if page := textOf(t, dir+"/report.html"); !strings.Contains(page, "too_close") || !strings.Contains(page, "tailgating") {
			t.Errorf("the report of %s does not name both requirements", dir)
		}
	}
}
