package train_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/requirement"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/train"
)

// locks counts the actions that match each of two codes. Random play gets 11 of 12 once in 450,000 episodes.
type locks struct{ steps, first, second float64 }

func (l *locks) Reset(_ env.Start, out *env.State) error {
	*l = locks{}
	clear(out.Observation)
	return nil
}

func (l *locks) Step(action env.Action, out *env.State) error {
	switch (action.Index + int(l.steps)) % 4 {
	case 0:
		l.first++
	case 1:
		l.second++
	}
	if l.steps++; l.steps == 12 {
		out.End = env.Truncated
	}
	out.Observation[0], out.Observation[1], out.Observation[2] = l.steps, l.first, l.second
	return nil
}

// locksLoop has a flat requirement, one that every episode violates, and two hard ones, of which one is scaled.
func locksLoop(t *testing.T, steps int64, scale float64, found map[string]int64, tester func(agent.Setup) (agent.Agent, error)) *train.Loop {
	spec := &env.Spec{
		Name: "locks", Horizon: 12, Actions: env.Actions{Names: []string{"a", "b", "c", "d"}},
		Observation: []env.Field{{Name: "steps", Max: 12}, {Name: "first", Max: 12}, {Name: "second", Max: 12}},
	}
	game, err := requirement.With(env.Copies(spec, 3, func() env.Lane { return &locks{} }), []requirement.Requirement{
		{Name: "flat", Formula: "always steps < 12.001"}, {Name: "easy", Formula: "always steps < 5"},
		{Name: "one", Formula: "always first < 11"}, {Name: "two", Formula: fmt.Sprintf("always %v * (11 - second) > 0", scale)},
	})
	if err != nil {
		t.Fatal(err)
	}
	backend, err := cpu.New(cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	player, err := tester(agent.Setup{Spec: game.Spec(), Lanes: 3, Seed: 101, Backend: backend})
	if err != nil {
		t.Fatal(err)
	}
	return train.NewLoop(game, player, train.Options{Steps: steps, Found: func(c *cases.Case) { found[c.Failure] = c.Step }})
}

func fuzzer(setup agent.Setup) (agent.Agent, error) {
	return agent.NewFuzzer(agent.FuzzerConfig{}, setup)
}

func TestNoRequirementHidesAnother(t *testing.T) {
	plain, scaled := map[string]int64{}, map[string]int64{}
	err := errors.Join(locksLoop(t, 30_000, 1, plain, fuzzer).Run(t.Context()), locksLoop(t, 30_000, 1024, scaled, fuzzer).Run(t.Context()))
	if err != nil || len(plain) != 3 || !reflect.DeepEqual(plain, scaled) {
		t.Errorf("found %v, and in other units %v: %v", plain, scaled, err)
	}
}

func TestTurnsSurviveACheckpoint(t *testing.T) {
	for name, tester := range map[string]func(agent.Setup) (agent.Agent, error){
		"auto": func(s agent.Setup) (agent.Agent, error) {
			config := agent.DefaultAutoConfig()
			config.Model.Hidden, config.Model.Batch, config.Model.Updates = []int{8}, 16, 1
			return agent.NewAuto(config, s)
		},
		"cem":  func(s agent.Setup) (agent.Agent, error) { return agent.NewCEM(agent.DefaultCEMConfig(), s) },
		"mcts": func(s agent.Setup) (agent.Agent, error) { return agent.NewMCTS(agent.DefaultMCTSConfig(), s) },
	} {
		open := func() *train.Loop { return locksLoop(t, 750, 1, map[string]int64{}, tester) }
		whole, resumed, path := open(), open(), filepath.Join(t.TempDir(), "checkpoint")
		for whole.Tally().Steps < 400 {
			if err := whole.Round(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		err := errors.Join(train.WriteCheckpoint(path, whole), train.ReadCheckpoint(path, resumed), resumed.Rejoin(0), whole.Run(t.Context()), resumed.Run(t.Context()))
		if err != nil || !reflect.DeepEqual(whole.Turns, resumed.Turns) || !reflect.DeepEqual(whole.States, resumed.States) || whole.Tally().Episodes != resumed.Tally().Episodes {
			t.Errorf("%s came to %+v, and resumed to %+v: %v", name, whole.Turns, resumed.Turns, err)
		}
	}
}
