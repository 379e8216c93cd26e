package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/suites"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/model/mealy"
	"github.com/gauntlet/gauntlet/suite/gate"
)

func gateOn(t *testing.T, dir, config string) *gate.Result {
	t.Helper()
	result, err := suites.Gate(t.Context(), dir, suites.Gating{Replaying: suites.Replaying{Config: writeConfig(t, config), Runs: 1}}, newProgress(t.Output()))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestConformanceSuiteFindsAFaultInAnImplementation(t *testing.T) {
	dir, script := t.TempDir(), filepath.Join(peertest.Root(), "python", "examples", "session", "session.py")
	resultOf[mealy.Result](t, "model", "conformance", "session", "--out", dir)
	for flag, passes := range map[string]bool{"--sound": true, "--forgetful": false} {
		result := gateOn(t, dir, fmt.Sprintf("system: {kind: process, command: [%q, %q, %q]}", peertest.Python(t), script, flag))
		if (result.Verdict == gate.Pass) != passes || (result.Verdict == gate.Fail) == passes {
			t.Errorf("%s: %s", flag, result.Tally())
		}
	}
}

func TestWpTellsTheBrokersApart(t *testing.T) {
	brokers := []string{"mosquitto", "hbmqtt", "VerneMQ"}
	file := func(broker string) string {
		return peertest.ReferenceData(t, "automata/"+broker+"__two_client_will_retain.dot")
	}
	for _, specified := range brokers {
		dir := t.TempDir()
		resultOf[mealy.Result](t, "model", "conformance", file(specified), "--method", "wp", "--out", dir)
		for _, tested := range brokers {
			result, want := gateOn(t, dir, fmt.Sprintf("system: {kind: mealy, machine: %q}", file(tested))), gate.Fail
			if tested == specified {
				want = gate.Pass
			}
			if t.Logf("the suite of %s on %s: %s", specified, tested, result.Tally()); result.Verdict != want {
				t.Errorf("the verdict is %s", result.Verdict)
			}
		}
	}
}
