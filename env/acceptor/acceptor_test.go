package acceptor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/acceptor"
	"github.com/gauntlet/gauntlet/env/envtest"
)

// door reports the last action, and creaks when it is opened.
type door struct{}

func (door) Reset(_ env.Start, out *env.State) error {
	out.Observation[0] = 0
	return nil
}

func (door) Step(action env.Action, out *env.State) error {
	if out.Observation[0] = float64(action.Index); action.Index == 0 {
		out.SystemAction, out.Labels = 0, append(out.Labels, 0)
	}
	return nil
}

func (door) Snapshot() ([]byte, error) { return nil, nil }
func (door) Restore([]byte) error      { return nil }

const (
	header = "digraph { __start0 -> shut; shut [shape=doublecircle]\n"
	// pairs says nothing of shutting a shut door.
	pairs = `shut -> ajar [label=open]; ajar -> shut [label=shut_it]; ajar -> bad [label=open]; bad -> bad [label=open]; bad -> bad [label=shut_it]`
)

func opener(t *testing.T, edges string, watch ...string) func(lanes int) (env.Game, error) {
	path := filepath.Join(t.TempDir(), "a.dot")
	if err := os.WriteFile(path, []byte(header+edges+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
	spec := &env.Spec{
		Name: "door", Observation: []env.Field{{Name: "last", Max: 2}}, Actions: env.Actions{Names: []string{"open", "shut it", "knock"}},
		SystemActions: []string{"creak"}, Labels: []string{"noise"}, Snapshots: true,
	}
	return func(lanes int) (env.Game, error) {
		return acceptor.With(env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return door{} }), 3), []acceptor.Config{{Name: "order", File: path, Watch: watch}})
	}
}

func TestConforms(t *testing.T) {
	envtest.Conform(t, opener(t, pairs, "actions"))
	envtest.NoAllocation(t, opener(t, pairs, "actions", "last"))
}

func TestOnlyACertainRejectionIsAFailure(t *testing.T) {
	for _, c := range []struct {
		edges, watch string
		actions      []int
		want         string
	}{
		{pairs, "actions", []int{0, 0, 2}, "2: open in ajar;"},
		{pairs, "actions", []int{0, 1, 0}, "3: ends in ajar;"},
		{pairs, "actions", []int{1, 0, 0}, "unknown"},
		{pairs, "actions", []int{0, 2, 0}, "unknown"},
		{`shut -> a [label=open]; a -> b [label=creak]; b -> b [label=knock]; b -> shut [label=shut_it]`, "", []int{0, 2, 1}, ""},
		{`shut -> a [label=noise]; a -> b [label=noise]; b -> b [label=noise]; a [shape=doublecircle]`, "noise", []int{0, 2, 0}, "3: noise in a;"},
		{`shut -> a [label="last=2"]; a -> a [label="last=2"]`, "last", []int{2, 1, 1}, "1: last=2 in shut;"},
		{`shut -> a [label=knock]; a -> a [label=knock]; a [style=dashed]`, "", []int{2, 2, 2}, "unknown"},
	} {
		game, err := opener(t, c.edges, strings.Fields(c.watch)...)(1)
		if err != nil {
			t.Fatal(err)
		}
		states, got := env.NewStates(game.Spec(), 1), ""
		err = game.Reset([]int{0}, make([]env.Start, 1), states)
		for i := 0; i < len(c.actions) && err == nil; i++ {
			err = game.Step([]int{0}, []env.Action{{Index: c.actions[i]}}, states)
			for _, failure := range states[0].Failures {
				got += fmt.Sprintf("%d: %s;", i+1, failure.Signature)
			}
		}
		if len(acceptor.Doubts(game)) > 0 {
			got += "unknown"
		}
		if err != nil || got != c.want {
			t.Errorf("%v on %s gives %q, want %q (%v)", c.actions, c.edges, got, c.want, err)
		}
	}
}

func TestASymbolThatCannotOccurIsRefused(t *testing.T) {
	for label, want := range map[string]string{"opne": `did you mean "open"`, "last=1": "watch its field"} {
		if _, err := opener(t, fmt.Sprintf("shut -> shut [label=%q]", label))(1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", label, err)
		}
	}
}
