package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/train"
)

// tank is a system under test. Its controller drains one unit a step, which is too
// little against a steady inflow of two.
type tank struct{ level float64 }

func (t *tank) Reset(_ env.Start, out *env.State) error {
	t.level = 0
	out.Observation[0], out.Measurements[0] = 0, 15
	return nil
}

func (t *tank) Step(inflow env.Action, out *env.State) error {
	t.level = max(t.level+float64(inflow.Index)-1, 0)
	out.Observation[0], out.Measurements[0] = t.level, 15-t.level
	if t.level >= 15 {
		out.Fail(0, "")
		out.End = env.Terminated
	}
	return nil
}

// A tester learns to break a system written in Go, and its policy is then judged.
func Example() {
	spec := &env.Spec{
		Name:         "tank",
		Observation:  []env.Field{{Name: "level", Max: 15}},
		Measurements: []env.Field{{Name: "room", Max: 15}},
		Margin:       "room",
		Actions:      env.Actions{Names: []string{"none", "trickle", "gush"}},
		Failures:     []env.FailureKind{{Name: "overflow", Risk: 1}},
	}
	game := env.WithHorizon(env.Batch(spec, &tank{}), 20)

	backend, err := cpu.New(cpu.Options{})
	if err != nil {
		log.Fatal(err)
	}
	config := agent.DefaultDFPConfig()
	config.Hidden = []int{32}
	tester, err := agent.NewDFP(config, agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: 1, Backend: backend})
	if err != nil {
		log.Fatal(err)
	}
	if err := train.NewLoop(game, tester, train.Options{Steps: 2000}).Run(context.Background()); err != nil {
		log.Fatal(err)
	}

	judge := train.NewLoop(game, agent.NewFrozen(tester.Policy(), 1), train.Options{Purpose: env.Evaluation, Episodes: 10})
	if err := judge.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(judge.Tally().Failures, "of 10 episodes fail")
	// Output: 10 of 10 episodes fail
}
