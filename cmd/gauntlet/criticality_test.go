package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/criticality"
)

func TestDerivedTestsFindAFaultInAnImplementation(t *testing.T) {
	dir, script := t.TempDir(), filepath.Join(peertest.Root(), "python", "examples", "crossing", "crossing.py")
	resultOf[criticality.Result](t, "model", "criticality", "crossing", "--out", dir)
	for flag, want := range map[string]suite.Verdict{"--sound": suite.Passed, "--forgetful": suite.Failed} {
		config := writeConfig(t, fmt.Sprintf("system: {kind: process, command: [%q, %q, %q]}", peertest.Python(t), script, flag))
		got, err := suites.Replay(t.Context(), filepath.Join(dir, "critical-1.json"), suites.Replaying{Config: config, Show: t.Output()})
		if err != nil || got.Verdict != want {
			t.Errorf("%s: %+v, %v", flag, got, err)
		}
	}
}

func TestCriticalityBeatsRandomOnTheCell(t *testing.T) {
	result := resultOf[criticality.Result](t, "model", "criticality", "cell", "--set", "system.bugs=[]", "--steps", 15, "--walks", 100)
	if len(result.Components) != 7 || result.Tests.Steps != result.Random.Steps || result.Tests.Killed <= result.Random.Killed {
		t.Errorf("%v: %+v beside %+v", result.Components, result.Tests, result.Random)
	}
}
