package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/suite/mutation"
	"github.com/gauntlet/gauntlet/suite/reduce"
)

func TestTheDocumentedPythonSystemIsScored(t *testing.T) {
	python := peertest.Python(t)
	t.Setenv("PYTHONPATH", filepath.Join(peertest.Root(), "python"))
	page, err := os.ReadFile(filepath.Join(peertest.Root(), "docs", "mutants.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, code, _ := strings.Cut(string(page), "```python")
	code, _, _ = strings.Cut(code, "```")
	config, walks := writeConfig(t, fmt.Sprintf("system: {kind: process, lanes: 2, command: [%q, -c, %q]}", python, code)), t.TempDir()
	resultOf[mutation.Walked](t, "suite", "walks", config, "--count", 8, "--out", walks)
	s := resultOf[mutation.Summary](t, "suite", "score", walks, "--config", config)
	if s.Killed != 3 || s.Singles[0].Severity != mutation.Missed || s.Singles[1].Severity != mutation.Needless {
		t.Errorf("got %+v", s)
	}
	byKills := resultOf[reduce.Result](t, "suite", "reduce", walks, "--config", config, "--out", t.TempDir())
	byLabels := resultOf[reduce.Result](t, "suite", "reduce", walks, "--size", 1, "--out", t.TempDir())
	if byKills.Mutants.Killed.Kept != 3 || byKills.Steps.Kept > 4 || byLabels.Mutants != nil || byLabels.Labels.Kept != 3 {
		t.Errorf("reduced to %+v and %+v", byKills, byLabels)
	}
}
