package agent_test

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

func cem(change func(*agent.CEMConfig)) builder {
	return changed(agent.DefaultCEMConfig(), change, agent.NewCEM)
}

func mcts(change func(*agent.MCTSConfig)) builder {
	return changed(agent.DefaultMCTSConfig(), change, agent.NewMCTS)
}

func fuzzer(config agent.FuzzerConfig) builder {
	return func(setup agent.Setup) (agent.Agent, error) { return agent.NewFuzzer(config, setup) }
}

// searches leave a fixed sequence, so they need other toys than the learners.
var searches = map[string]builder{
	"cem":            cem(func(c *agent.CEMConfig) { c.Segments = 5 }),
	"fuzzer":         fuzzer(agent.DefaultFuzzerConfig()),
	"mcts":           mcts(func(*agent.MCTSConfig) {}),
	"mcts cramped":   mcts(func(c *agent.MCTSConfig) { c.MaxNodes, c.Bookmarks = 300, new(20) }),
	"mcts replaying": mcts(func(c *agent.MCTSConfig) { c.MaxNodes, c.Bookmarks = 300, new(0) }),
}

// swing fails at its end if it was pushed nearly all the way to the left for the first half,
// and to the right for the second. It declares no horizon.
type swing struct {
	length int
	swingState
}

type swingState struct{ Steps, Work float64 }

func swings(length int, actions env.Actions, snapshots bool) opener {
	spec := &env.Spec{
		Name: "swing", Observation: []env.Field{{Name: "steps"}}, Measurements: []env.Field{{Name: "gap"}}, Margin: "gap",
		Actions: actions, Failures: []env.FailureKind{{Name: "over", Risk: 1}}, Snapshots: snapshots,
	}
	return func(lanes int) (env.Game, error) {
		return env.Copies(spec, lanes, func() env.Lane { return &swing{length: length} }), nil
	}
}

func (s *swing) Reset(_ env.Start, out *env.State) error {
	s.swingState, out.Observation[0], out.Measurements[0] = swingState{}, 0, 2
	return nil
}

func (s *swing) Step(action env.Action, out *env.State) error {
	push := float64(action.Index - 1)
	if len(action.Vector) > 0 {
		push = action.Vector[0]
	}
	s.Work += push * math.Copysign(1, s.Steps-float64(s.length/2)) / float64(s.length)
	s.Steps++
	out.Observation[0], out.Measurements[0] = s.Steps, 2
	if int(s.Steps) == s.length {
		if out.End, out.Measurements[0] = env.Terminated, 0.85-s.Work; s.Work >= 0.85 {
			out.Fail(0, "")
		}
	}
	return nil
}

func (s *swing) Snapshot() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, s.swingState)
}

func (s *swing) Restore(snapshot []byte) error {
	_, err := binary.Decode(snapshot, binary.LittleEndian, &s.swingState)
	return err
}

var pushes = map[string]env.Actions{
	"finite": {Names: []string{"left", "none", "right"}},
	"box":    {Box: []env.Field{{Name: "push", Min: -1, Max: 1}}},
}

func TestSearchesPushTheSwingOverAtAnyLength(t *testing.T) {
	for name, build := range map[string]builder{"cem": cem(func(*agent.CEMConfig) {}), "mcts": searches["mcts"], "fuzzer": searches["fuzzer"]} {
		for kind, actions := range pushes {
			for _, length := range []int{1, 10, 1024} {
				t.Run(fmt.Sprint(name, "/", kind, "/", length), func(t *testing.T) {
					open := swings(length, actions, true)
					file := must(policy.Marshal(trained(t, open, build, int64(600*length)).Policy()))
					if rate := failureRate(t, open, must(policy.Unmarshal(file, nil))); rate != 1 {
						t.Errorf("%v of episodes fail", rate)
					}
				})
			}
		}
	}
}

func TestBookmarksOnlySaveSteps(t *testing.T) {
	var tallies [2]train.Tally
	var files [2][]byte
	for i, snapshots := range []bool{false, true} {
		game := must(swings(40, pushes["box"], snapshots)(1))
		tester := must(searches["mcts"](agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: 1}))
		loop := train.NewLoop(game, tester, train.Options{Episodes: 300})
		if err := loop.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		tallies[i], files[i] = loop.Tally(), must(policy.Marshal(tester.Policy()))
	}
	replayed, restored := tallies[0], tallies[1]
	if replayed.Steps != 300*40 || replayed.Restored != 0 || restored.Steps > 300*30 || restored.Failures != replayed.Failures ||
		!bytes.Equal(files[0][len(files[0])-4*40:], files[1][len(files[1])-4*40:]) {
		t.Errorf("replaying gives %+v and restoring %+v", replayed, restored)
	}
}

func TestTheTreeAndItsBookmarksAreBounded(t *testing.T) {
	loop, _ := newLoop(envtest.Corridor, searches["mcts cramped"], 50_000)
	var checkpoint bytes.Buffer
	if err := loop.Run(t.Context()); err != nil || loop.Save(gob.NewEncoder(&checkpoint)) != nil || checkpoint.Len() > 30_000 {
		t.Errorf("the checkpoint has %d bytes: %v", checkpoint.Len(), err)
	}
}

// The dial has 36 distinct failures, of which a seed offers one.
func TestTheTreeWidensOverSeeds(t *testing.T) {
	for widening, within := range map[float64][2]int64{0: {1, 2}, 0.75: {25, 36}} {
		loop, _ := newLoop(envtest.Dial, mcts(func(c *agent.MCTSConfig) { c.StartWidening = widening }), 2000)
		if err := loop.Run(t.Context()); err != nil || loop.Tally().DistinctFailures < within[0] || loop.Tally().DistinctFailures > within[1] {
			t.Errorf("widening %v finds %d distinct failures: %v", widening, loop.Tally().DistinctFailures, err)
		}
	}
}

// erratic ignores its seed, and ends or loses episodes at random.
type erratic struct{ random *env.Random }

func (e erratic) Reset(_ env.Start, out *env.State) error {
	for i := range out.Mask {
		out.Mask[i] = e.random.IntN(2) == 0
	}
	out.Mask[e.random.IntN(len(out.Mask))], out.Measurements[0] = true, e.random.Float64()
	if e.random.IntN(20) == 0 {
		out.End = env.Lost
	}
	return nil
}

func (e erratic) Step(_ env.Action, out *env.State) error {
	if e.random.IntN(8) == 0 {
		out.End = env.Terminated
	}
	return e.Reset(env.Start{}, out)
}

// lawful fails the test at an illegal action.
type lawful struct {
	agent.Agent
	t *testing.T
}

func (l lawful) Observe(step *agent.Step) error {
	if !step.From.Allows(step.Action) {
		l.t.Fatalf("action %d under mask %v", step.Action.Index, step.From.Mask)
	}
	return l.Agent.Observe(step)
}

type lawfulDirector struct {
	lawful
	director agent.Director
}

func (l lawfulDirector) Open(lane int, opening *agent.Opening) { l.director.Open(lane, opening) }

func (l lawfulDirector) Direct(lane int, state *env.State) agent.Direction {
	return l.director.Direct(lane, state)
}

func TestErraticSystemsAndChangesOfObjectiveAreBorne(t *testing.T) {
	spec := must(swings(1, pushes["finite"], false)(1)).Spec()
	for name, build := range map[string]builder{"ppo": learners["ppo"], "cem": searches["cem"], "mcts": searches["mcts cramped"], "fuzzer": searches["fuzzer"], "auto": learners["auto"], "frontier": frontier} {
		var tester agent.Agent
		random := env.NewRandom(1, "world")
		loop, _ := newLoop(func(lanes int) (env.Game, error) {
			return env.Copies(spec, lanes, func() env.Lane { return erratic{random} }), nil
		}, func(setup agent.Setup) (agent.Agent, error) {
			tester = must(build(setup))
			if director, ok := tester.(agent.Director); ok {
				return lawfulDirector{lawful{tester, t}, director}, nil
			}
			return lawful{tester, t}, nil
		}, 0)
		for round := range 900 {
			err := loop.Round(t.Context())
			if err == nil && round%300 == 250 {
				err = tester.(agent.Adapter).Adapt(true)
			}
			if err != nil {
				t.Fatal(name, err)
			}
		}
		if _, err := policy.Marshal(tester.Policy()); err != nil || tester.Progress().Updates == 0 && name != "fuzzer" && name != "frontier" || loop.Tally().LostEpisodes == 0 {
			t.Errorf("%s: %v after %+v", name, err, tester.Progress())
		}
	}
}
