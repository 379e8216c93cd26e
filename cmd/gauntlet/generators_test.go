package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/command/models"
	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/peertest"
)

// pythonSystem returns the config of a system that is served by the given code.
func pythonSystem(t *testing.T, code string) string {
	t.Setenv("PYTHONPATH", filepath.Join(peertest.Root(), "python"))
	return writeConfig(t, fmt.Sprintf("system: {kind: process, command: [%q, -c, %q]}", peertest.Python(t), code))
}

func TestTheDocumentedFaultModel(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(peertest.Root(), "docs", "generators.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, code, _ := strings.Cut(string(page), "```python")
	code, _, _ = strings.Cut(code, "```")
	config := pythonSystem(t, code)
	if found := resultOf[models.CriticalSets](t, "model", "critical-sets", config); found.Faults != 5 || !found.Exact ||
		!slices.Equal(found.BySize, []int{0, 2, 2}) || !slices.Equal(found.Sets[1], []string{"tank A", "tank B"}) {
		t.Errorf("%+v", found)
	}
	if s := summaryOf(t, "train", config, "--set", "tester=boundary", "--out", t.TempDir()); s.Failures == 0 || !s.Search.Complete || s.Steps > 100 {
		t.Errorf("%+v, %+v", s, s.Search)
	}
}

func TestAnOutsideSystemGivesItsProfileInEachState(t *testing.T) {
	config := pythonSystem(t, `import gauntlet
class Turns:
    spec = gauntlet.Spec(["last"], ["a", "b"], ["repeated"], horizon=10, markov=True)
    def reset(self, seed):
        self.last = None
        return self.step(0)
    def step(self, action):
        failure, self.last = action == self.last and "repeated", action
        return gauntlet.State([action], failure=failure, probabilities={"a": action, "b": 1 - action})
gauntlet.serve(Turns)`)
	for set, fails := range map[string]bool{"tester=profile": false, "objective.budget=1": false, "seed=1": true} {
		if s := summaryOf(t, "train", config, "--set", "tester=random", "--set", set, "--steps", 100, "--out", t.TempDir()); (s.Failures > 0) != fails {
			t.Errorf("%s: %d failures", set, s.Failures)
		}
	}
}

// The bug shows only once a fault has cleared.
func TestSearchesLetFaultsClear(t *testing.T) {
	for _, tester := range []string{"depth-first", "boundary"} {
		if s := summaryOf(t, "train", "news", "--set", "system.bugs=[F6]", "--set", "tester="+tester, "--stop-at-failure", "--out", t.TempDir()); s.Failures == 0 {
			t.Errorf("%s: %+v", tester, s.Search)
		}
	}
}

func TestCriticalSetsOfThePublishedLayouts(t *testing.T) {
	for layout, want := range map[int][2]int{1: {26, 42}, 2: {15, 17}, 3: {21, 29}} {
		found := resultOf[models.CriticalSets](t, "model", "critical-sets", "cell", "--set", fmt.Sprint("system.layout=", layout))
		if [2]int{found.Faults, found.Count} != want || !found.Exact || layout == 1 && !slices.Equal(found.BySize, []int{6, 14, 16, 5, 1}) {
			t.Errorf("layout %d: %+v", layout, found)
		}
	}
}

func TestStockDoesNotRunOutAmongCriticalSets(t *testing.T) {
	// Production would empty near within three steps, and then far alone would be critical.
	config := writeConfig(t, `system:
  kind: pills
  stations:
    - {name: in, job: load}
    - {name: near, job: dispense, stock: {blue: 1}}
    - {name: far, job: dispense, stock: {blue: 100}}
    - {name: out, job: palletize}
  belts: [[in, near], [in, far], [near, out], [far, out]]
  recipes: [{name: plain, portions: [{ingredient: blue, amount: 1}]}]
`)
	// Either end fails, or one of the four faults on each of the two ways.
	if found := resultOf[models.CriticalSets](t, "model", "critical-sets", config); !slices.Equal(found.BySize, []int{2, 16}) || !found.Exact {
		t.Errorf("%+v", found)
	}
}

// BenchmarkBoundarySearch is the full search of the first layout, mechanism and oracle included.
func BenchmarkBoundarySearch(b *testing.B) {
	for name, heuristics := range map[string]bool{"heuristics": true, "plain": false} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := resultOf[run.Summary](b, "train", "cell", "--steps", 10_000_000, "--out", b.TempDir(), "--set", "system.bugs=[]",
					"--set", fmt.Sprintf("tester={kind: boundary, subsumption: %t, minimal_redundancy: %[1]t}", heuristics))
				if !s.Search.Complete || s.Failures > 0 {
					b.Fatalf("%+v, %+v", s, s.Search)
				}
				b.ReportMetric(float64(s.Search.Tests), "tests")
				b.ReportMetric(float64(s.Steps), "steps")
			}
		})
	}
}
