package transducer

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

func TestKeepsTheContract(t *testing.T) {
	open := func(lanes int) (env.Game, error) {
		return New(Config{Machine: "session-faulty", Specification: "session", Horizon: 20}, lanes)
	}
	envtest.Conform(t, open)
	envtest.NoAllocation(t, open)
}

func TestNondeterministicSpecification(t *testing.T) {
	file := func(edges string) string {
		path := filepath.Join(t.TempDir(), "m.dot")
		if err := os.WriteFile(path, []byte("digraph {__start0 -> a; "+edges+"}"), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	// After x, the answers are all y or all z.
	specification := file(`a -> b [label="i/x"]; a -> c [label="i/x"]; b -> b [label="i/y"]; c -> c [label="i/z"]`)
	for edges, want := range map[string]string{
		`b -> b [label="i/y"]`:                       "",
		`b -> b [label="i/z"]`:                       "",
		`b -> c [label="i/z"]; c -> c [label="i/y"]`: "i in c: y",
		`b -> b [label="i/new"]`:                     "i in b: new",
		``:                                           "i in b: no answer",
	} {
		game, err := New(Config{Machine: file(`a -> b [label="i/x"]; ` + edges), Specification: specification, Horizon: 5}, 1)
		if err != nil {
			t.Fatal(err)
		}
		solo, got := env.NewSolo(game, 0), ""
		state, err := solo.Reset(env.Start{})
		for err == nil && state.End == env.Running {
			state, err = solo.Step(env.Action{})
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range state.Failures {
			got = failure.Signature
		}
		if got != want {
			t.Errorf("%s: %q, not %q", edges, got, want)
		}
	}
}
