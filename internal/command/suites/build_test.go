package suites

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/suite"
	"github.com/gauntlet/gauntlet/suite/shrink"
	"github.com/gauntlet/gauntlet/train"
)

type unwatched struct{}

func (unwatched) Progress(train.Tally, float64) {}
func (unwatched) Warn(string)                   {}

func trained(t *testing.T, config string, overrides ...setup.Override) string {
	t.Helper()
	job, err := setup.Load(config, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if _, err := run.Train(t.Context(), job, dir, unwatched{}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func built(t *testing.T, source string, b Building) (*shrink.Result, []suite.Entry) {
	t.Helper()
	b.Out = t.TempDir()
	result, err := Build(t.Context(), []string{source}, b)
	if err != nil {
		t.Fatal(err)
	}
	entries, err := suite.Load(b.Out)
	if err != nil {
		t.Fatal(err)
	}
	return result, entries
}

var atRandom = setup.Override{Key: "tester", Value: "random"}

func TestBuiltCasesAreMinimal(t *testing.T) {
	for _, config := range []string{"vacuum", "cell", "grid", "thermostat"} {
		t.Run(config, func(t *testing.T) {
			if testing.Short() && config != "cell" {
				t.Skip("one system shows how the lanes work together")
			}
			overrides := []setup.Override{atRandom, {Key: "steps", Value: "6000"}}
			if config == "thermostat" {
				config = filepath.Join(peertest.Root(), "python/examples/thermostat/gauntlet.yaml")
				overrides = []setup.Override{{Key: "system.command", Value: "['" + peertest.Python(t) + "', thermostat.py]"}, {Key: "stop_at_failure", Value: "true"}}
			}
			dir := trained(t, config, overrides...)
			result, entries := built(t, dir, Building{Jobs: 1})
			if result.Statuses[shrink.Minimal] != result.Distinct || len(entries) != result.Distinct || result.Steps >= result.StepsBefore {
				t.Errorf("got %+v", result)
			}
			again, others := built(t, dir, Building{Jobs: 3})
			if diff := cmp.Diff(result, again); diff != "" || !slices.EqualFunc(entries, others, func(a, b suite.Entry) bool { return cmp.Equal(a.Case, b.Case) }) {
				t.Errorf("the lanes change the suite: %s", diff)
			}
			job, err := setup.LoadRun(dir, nil)
			if err != nil {
				t.Fatal(err)
			}
			game, err := job.OpenGame(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer game.Close()
			for _, entry := range entries {
				checkMinimal(t, game, entry.Case)
			}
		})
	}
}

// checkMinimal replays every edit of one step, without the shrinker's code.
func checkMinimal(t *testing.T, game env.Game, c *cases.Case) {
	spec := game.Spec()
	replay := func(actions []env.Action) *suite.Replayed {
		replayed, err := suite.Replay(game, c, actions, suite.ReplayOptions{Runs: 1})
		if err != nil {
			t.Fatal(err)
		}
		return replayed
	}
	actions, _ := c.ActionsFor(spec)
	if replayed := replay(actions); replayed.Reproduced != 1 || replayed.FirstDifference != nil {
		t.Fatalf("%s replays as %+v", c.Signature, replayed)
	}
	costs := spec.Actions.AllCosts()
	for step, own := range actions {
		edits := [][]env.Action{nil}
		for index, cost := range costs {
			if cost < costs[own.Index] {
				edits = append(edits, []env.Action{{Index: index}})
			}
		}
		for field, value := range own.Vector {
			if vector := slices.Clone(own.Vector); value != spec.Actions.RestOf(field) {
				vector[field] = spec.Actions.RestOf(field)
				edits = append(edits, []env.Action{{Vector: vector}})
			}
		}
		for _, edit := range edits {
			if replay(slices.Concat(actions[:step], edit, actions[step+1:])).Reproduced > 0 {
				t.Errorf("%s: step %d can be %v", c.Signature, step+1, edit)
			}
		}
	}
}

// interrupter is a context that ends after it was asked so many times.
type interrupter struct {
	context.Context
	checks *int
}

func (i interrupter) Err() error {
	if *i.checks--; *i.checks < 0 {
		return context.Canceled
	}
	return nil
}

func TestInterruptedBuildKeepsEveryFailure(t *testing.T) {
	dir, out := trained(t, "cell", atRandom, setup.Override{Key: "steps", Value: "3000"}), t.TempDir()
	found, _ := os.ReadDir(filepath.Join(dir, folder.FailuresDir))
	result, err := Build(interrupter{t.Context(), new(len(found) + 8)}, []string{dir}, Building{Out: out, Jobs: 1})
	if err == nil || input.Is(err) || result == nil || len(result.Cases) != len(found) || result.Statuses[shrink.Interrupted] == 0 {
		t.Fatalf("got %+v, %v", result, err)
	}
	whole, _ := built(t, dir, Building{})
	if rest, _ := built(t, out, Building{}); rest.Steps != whole.Steps || rest.Statuses[shrink.Minimal] != len(found) {
		t.Errorf("going on gives %+v, not %+v", rest, whole)
	}
}
