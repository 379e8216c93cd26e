package agent

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

func TestCEMRefitsByHand(t *testing.T) {
	// The elite is a failure and then the lowest margin. Only the first reached segment 1.
	outcomes := []outcome{{0, 5}, {1, 3}, {0, 4}, {0, 1}}
	for name, test := range map[string]struct {
		open   func(int) (env.Game, error)
		traces [][]float32
		model  []float64
		mode   []float32
	}{
		"finite": {envtest.Corridor, [][]float32{{0, 0}, {1, 2}, {0, 0}, {1}}, []float64{1. / 6, 4. / 6, 1. / 6, 1. / 6, 1. / 6, 4. / 6}, []float32{1, 2}},
		"box":    {envtest.Dial, [][]float32{{9, 9}, {1, -3}, {9, 9}, {0}}, []float64{0.25, 0.75, -1.5, 5}, []float32{0.25, -1}},
	} {
		setup, _ := setupOf(t, test.open)
		c, _ := NewCEM(CEMConfig{Segments: 2, Population: 4, Elite: 0.5, LearningRate: 0.5, MarginWeight: 0.1}, setup)
		if c.refit(c.elite()); len(c.mode.Trace) > 0 {
			t.Errorf("%s: it learned from a generation of ties", name)
		}
		for i, o := range outcomes {
			c.Generation[i] = sample{test.traces[i], o}
			c.observe(o)
		}
		c.refit(c.elite())
		if diff := cmp.Diff([]any{test.model, test.mode}, []any{c.Model, c.mode.Trace}, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMCTSBacksUpAndSelectsByHand(t *testing.T) {
	setup, _ := setupOf(t, envtest.Corridor)
	m, _ := NewMCTS(MCTSConfig{Segments: 10, Widening: 0.5, MarginWeight: 1, MaxNodes: 100}, setup)
	// Lowest margins have a mean of 3 and a spread of 1.
	m.observe(outcome{0, 2})
	m.observe(outcome{0, 4})
	grow := func(parent int32, own outcome) int32 {
		child := m.Tree.add(parent)
		m.Tree.Nodes[child].Own, m.Tree.Nodes[child].Found = own, own.Reward
		return child
	}
	start := grow(root, noOutcome)
	near, far := grow(start, outcome{0, 1}), grow(start, outcome{0, 4})
	fall := grow(far, outcome{1, 0})
	m.backUp(grow(near, outcome{0, 2}), 0)
	if whole := m.backUp(fall, 1); whole != (outcome{1, 0}) {
		t.Errorf("the episode came to %v", whole)
	}
	m.backUp(grow(far, outcome{1, 0}), 0)

	// The failure pays once, and its margin counts as the mean.
	nodes := m.Tree.Nodes
	if got, want := []outcome{nodes[near].Total, nodes[far].Total, nodes[start].Total}, []outcome{{0, 1}, {1, 6}, {1, 7}}; !slices.Equal(got, want) {
		t.Errorf("got totals %v, want %v", got, want)
	}
	// Near scores −1 and far −2.5. Their bonuses are √(ln 10 / 9) = 0.51 and √(ln 10) = 1.52.
	nodes[start].Visits, nodes[near].Visits = 10, 9
	for optimism, want := range map[float64]int32{1.4: near, 1.6: far} {
		if m.config.Optimism = optimism; m.mostPromising(&nodes[start]) != want {
			t.Errorf("optimism %v does not choose node %d", optimism, want)
		}
	}
	// A third child is due at the ninth visit.
	nodes[start].Visits = 7
	if eighth, ninth := m.descend(), m.descend(); eighth == start || ninth != start {
		t.Errorf("the visits stop at nodes %d and %d", eighth, ninth)
	}
}
