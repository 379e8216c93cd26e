package train_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/train"
)

// scout walks forward from cell 0. It bookmarks cell 3 and gives up there, and begins all
// later episodes at the bookmark.
type scout struct {
	agent.Agent
	marked, restored bool
}

func (s *scout) Open(_ int, opening *agent.Opening) {
	if opening.Start.Seed, s.restored = 0, s.marked; s.marked {
		opening.Restore = 7
	}
}

func (s *scout) Direct(_ int, state *env.State) agent.Direction {
	if s.restored || state.Observation[0] < 3 {
		return agent.Direction{}
	}
	s.marked = true
	return agent.Direction{Bookmark: 7, Abandon: true}
}

func (s *scout) Act(_ int, state *env.State, action *env.Action) {
	if action.Index = envtest.Forward; state.Mask[envtest.Leap] {
		action.Index = envtest.Leap
	}
}

func TestAbandoningAndRestoringCostAStepEach(t *testing.T) {
	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "state")
	record, tester := newRecorder(), &scout{}
	var loop *train.Loop
	var store *cases.Store
	// Three steps and the abandoning, then a restore and two steps for each failure.
	for steps := range int64(10) {
		game, _ := envtest.Corridor(1)
		tester.Agent, store = agent.NewRandom(agent.Setup{Spec: game.Spec()}), cases.NewStore(dir, 5, game.Spec(), nil)
		loop = train.NewLoop(game, tester, train.Options{Steps: steps + 1, Recorder: record, MetricsEvery: 1, Cases: store})
		var err error
		if steps > 0 {
			err = errors.Join(train.ReadCheckpoint(path, loop, store), loop.Rejoin(0))
		}
		if err := errors.Join(err, loop.Run(t.Context()), train.WriteCheckpoint(path, loop, store)); err != nil || loop.Tally().Steps != steps+1 {
			t.Fatalf("%v; %d steps for a budget of %d", err, loop.Tally().Steps, steps+1)
		}
	}
	if got := loop.Tally(); got.Abandoned != 1 || got.Restored != 2 || got.Failures != 2 || *got.FirstFailureStep != 7 || len(record.Points) != 10 || record.Ends[1] != env.Abandoned {
		t.Errorf("got %+v and %+v", got, record)
	}
	if c, err := cases.Read(store.Riskiest()); err != nil || len(c.Actions) != 5 || c.Seed != 0 || len(c.Trace) != 6 {
		t.Errorf("the case does not lead from the start: %+v, %v", c, err)
	}
}
