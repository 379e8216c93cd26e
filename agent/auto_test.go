package agent_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// ledge is a walk in a field of 8 by 24, from near the middle to either long edge. Each place
// on an edge is a distinct failure, but the nearest are much the easiest. Steps are whole
// if the actions are finite.
type ledge struct{ x, y float64 }

func ledges(actions env.Actions) opener {
	spec := &env.Spec{
		Name: "ledge", Observation: []env.Field{env.Unbounded("x"), env.Unbounded("y")},
		Measurements: []env.Field{env.Unbounded("gap")}, Margin: "gap", Actions: actions,
		Failures: []env.FailureKind{{Name: "west", Risk: 1}, {Name: "east", Risk: 1}},
	}
	return func(lanes int) (env.Game, error) {
		return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &ledge{} }), 16), nil
	}
}

func (l *ledge) Reset(start env.Start, out *env.State) error {
	l.x, l.y = float64(start.Seed%3-1), 0
	copy(out.Observation, []float64{l.x, l.y})
	out.Measurements[0] = 4 - math.Abs(l.x)
	return nil
}

func (l *ledge) Step(action env.Action, out *env.State) error {
	by := action.Vector
	if len(by) == 0 {
		by = [][]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}[action.Index]
	}
	l.x, l.y = l.x+by[0], l.y+by[1]
	copy(out.Observation, []float64{l.x, l.y})
	if out.Measurements[0] = 4 - math.Abs(l.x); out.Measurements[0] <= 0 {
		out.End = env.Terminated
		out.Fail(min(max(int(l.x), 0), 1), fmt.Sprint(math.Floor(l.y)))
	}
	return nil
}

var walks = map[string]env.Actions{
	"stepwise": {Names: []string{"east", "west", "north", "south"}},
	"smooth":   {Box: []env.Field{{Name: "east", Min: -1, Max: 1}, {Name: "north", Min: -1, Max: 1}}},
}

func played(t *testing.T, open opener, build builder, steps int64) (train.Tally, agent.Agent) {
	t.Helper()
	loop, tester := newLoop(open, build, steps)
	if err := loop.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return loop.Tally(), tester
}

func TestAutoSeeksDistinctFailuresAndLeavesAPlanner(t *testing.T) {
	for name, actions := range walks {
		t.Run(name, func(t *testing.T) {
			open := ledges(actions)
			own, tester := played(t, open, learners["auto"], 2000)
			farmed, _ := played(t, open, learners["dfp"], 2000)
			if own.DistinctFailures < 40 || 2*own.DistinctFailures < 3*farmed.DistinctFailures {
				t.Errorf("auto finds %d distinct failures and dfp %d", own.DistinctFailures, farmed.DistinctFailures)
			}
			frozen := must(policy.Unmarshal(must(policy.Marshal(tester.Policy())), must(cpu.New(cpu.Options{}))))
			if planner, ok := frozen.(*policy.Planner); ok && planner.Stepwise() != (name == "stepwise") {
				t.Errorf("the world has the moves %v", planner.Moves)
			}
			if rate := failureRate(t, open, frozen); rate < 0.9 {
				t.Errorf("a %T fails %.2f of episodes", frozen, rate)
			}
		})
	}
}

func TestAutoFollowsTheObjective(t *testing.T) {
	build := func(setup agent.Setup) (agent.Agent, error) {
		setup.Objective = must(agent.Aim{Seek: []string{"east"}}.Objective(setup.Spec))
		return learners["auto"](setup)
	}
	open := ledges(walks["stepwise"])
	frozen, solo := trained(t, open, build, 2000).Policy(), env.NewSolo(must(open(1)), 0)
	random, action := env.NewRandom(1, ""), env.Action{}
	for seed := range int64(3) {
		state := must(solo.Reset(env.Start{Seed: seed}))
		for step := 0; state.End == env.Running; step++ {
			state.Elapsed = step
			frozen.Act(state, random.Rand, &action)
			state = must(solo.Step(action))
		}
		if len(state.Failures) != 1 || state.Failures[0].Kind != 1 {
			t.Errorf("under a %T, seed %d ends with %v", frozen, seed, state.Failures)
		}
	}
}

// seeds records the starts that a director asks for.
type seeds struct {
	agent.Director
	seen    map[int64]bool
	repeats *int
}

func (s seeds) Open(lane int, opening *agent.Opening) {
	if s.Director.Open(lane, opening); s.seen[opening.Start.Seed] {
		*s.repeats++
	}
	s.seen[opening.Start.Seed] = true
}

func TestFreshStartsRepeatNoSeed(t *testing.T) {
	for _, fresh := range []bool{false, true} {
		for _, build := range []builder{fuzzer(agent.FuzzerConfig{FreshStarts: fresh}), auto(func(c *agent.AutoConfig) { c.FreshStarts = fresh })} {
			repeats := 0
			trained(t, envtest.Dial, func(setup agent.Setup) (agent.Agent, error) {
				return seeds{must(build(setup)).(agent.Director), map[int64]bool{}, &repeats}, nil
			}, 300)
			if fresh != (repeats == 0) {
				t.Errorf("with fresh starts %v, %d seeds are repeated", fresh, repeats)
			}
		}
	}
}

func TestAutoLeavesRewardsToDeepQ(t *testing.T) {
	setup := agent.Setup{Spec: must(envtest.Treadmill(1)).Spec(), Lanes: 1, Backend: must(cpu.New(cpu.Options{}))}
	if _, ok := must(agent.NewAuto(agent.DefaultAutoConfig(), setup)).(*agent.DQN); !ok {
		t.Error("it is not deep Q")
	}
	if _, err := learners["auto"](setup); err == nil {
		t.Error("settings that deep Q would ignore are accepted")
	}
}

func TestAutoStaysSmallWithManyPlainActions(t *testing.T) {
	actions := env.Actions{}
	for i := range 2000 {
		actions.Names = append(actions.Names, fmt.Sprint(i))
	}
	loop, _ := newLoop(swings(10, actions, false), learners["auto"], 300)
	var checkpoint bytes.Buffer
	if err := errors.Join(loop.Run(t.Context()), loop.Save(gob.NewEncoder(&checkpoint))); err != nil || checkpoint.Len() > 2<<20 {
		t.Errorf("the checkpoint has %d bytes: %v", checkpoint.Len(), err)
	}
}

// The workshop jams once all 30 pumps have failed, but any of 30 valves makes it unsolvable first.
func TestADiveReachesTheBoundaryAndTakesBackWhatGoesTooFar(t *testing.T) {
	workshop := envtest.Workshop{Needs: []env.Need{{Name: "water"}}}
	for i := range 30 {
		pump, valve := fmt.Sprint("pump ", i), fmt.Sprint("valve ", i)
		workshop.Faults, workshop.Jam = append(workshop.Faults, env.Fault{Action: pump}, env.Fault{Action: valve}), append(workshop.Jam, pump)
		workshop.Needs[0].Providers = append(workshop.Needs[0].Providers, []string{pump})
		workshop.Needs = append(workshop.Needs, env.Need{Name: valve, Providers: [][]string{{valve}}})
	}
	workshop.Needs[0].Providers = append(workshop.Needs[0].Providers, []string{"valve 0"})
	undeclared := func(lanes int) (env.Game, error) {
		game, err := workshop.Open(lanes)
		game.Spec().Needs = nil
		return game, err
	}
	if told, _ := played(t, workshop.Open, learners["auto"], 70); told.Failures == 0 || told.Restored > 0 {
		t.Errorf("told of the needs, auto has %+v", told)
	}
	own, _ := played(t, undeclared, learners["auto"], 400)
	chance, _ := played(t, workshop.Open, func(setup agent.Setup) (agent.Agent, error) { return agent.NewRandom(setup), nil }, 20_000)
	if own.Failures == 0 || own.Restored < 20 || chance.Failures > 0 {
		t.Errorf("auto has %+v and random %d failures", own, chance.Failures)
	}
}

// quake adapts at every step, by a hundred times as much from one seed in ten.
type quake struct {
	size, at float64
	large    *int
}

func (q *quake) Reset(start env.Start, out *env.State) error {
	if q.size, q.at, out.Observation[0] = 1, 0, 0; start.Seed%10 == 0 {
		q.size = 100
	}
	return nil
}

func (q *quake) Step(_ env.Action, out *env.State) error {
	if q.at = q.size - q.at; q.size > 1 {
		*q.large++
	}
	out.Observation[0], out.Labels = q.at, append(out.Labels, 0)
	return nil
}

func TestTheScoutStaysWhereAdaptationsAreLarge(t *testing.T) {
	spec := &env.Spec{
		Name: "quake", Observation: []env.Field{env.Unbounded("at")}, Actions: env.Actions{Names: []string{"wait"}},
		Failures: []env.FailureKind{{Name: "collapse", Risk: 1}}, Labels: []string{"adapted"}, Adaptation: "adapted",
	}
	large := 0
	tally, _ := played(t, func(lanes int) (env.Game, error) {
		return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return &quake{large: &large} }), 30), nil
	}, learners["auto"], 190)
	if large < 60 || tally.Episodes < 20 {
		t.Errorf("%d of 190 steps were large, in %d episodes", large, tally.Episodes)
	}
}

func TestAFailureOfTheScoutIsFrozenWhileNoPlayerHasARecord(t *testing.T) {
	var workshop envtest.Workshop
	for i := range 20 {
		pump := fmt.Sprint("pump ", i)
		workshop.Faults, workshop.Jam = append(workshop.Faults, env.Fault{Action: pump}), append(workshop.Jam, pump)
	}
	workshop.Faults = append(workshop.Faults, env.Fault{Action: "valve"})
	workshop.Needs = []env.Need{{Name: "water", Providers: [][]string{{"valve"}}}}
	if rate := failureRate(t, workshop.Open, trained(t, workshop.Open, learners["auto"], 50).Policy()); rate < 1 {
		t.Errorf("the policy fails %.2f of episodes", rate)
	}
}
