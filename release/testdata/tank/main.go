// Tank is somebody else's program: it defines a system, trains a tester, and plays the policy from its file.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// tank overflows only if it is filled at nearly every step.
type tank struct{ level float64 }

func (t *tank) Reset(_ env.Start, out *env.State) error {
	t.level = 0
	return t.Step(env.Action{}, out)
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

func main() {
	game := env.WithHorizon(env.Batch(&env.Spec{
		Name:         "tank",
		Observation:  []env.Field{{Name: "level", Max: 15}},
		Measurements: []env.Field{{Name: "room", Max: 15}},
		Margin:       "room",
		Actions:      env.Actions{Names: []string{"none", "trickle", "gush"}},
		Failures:     []env.FailureKind{{Name: "overflow", Risk: 1}},
	}, &tank{}), 20)
	backend := must(cpu.New(cpu.Options{}))
	tester := must(agent.NewDFP(agent.DefaultDFPConfig(), agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: 1, Backend: backend}))
	check(train.NewLoop(game, tester, train.Options{Steps: 2000}).Run(context.Background()))
	check(os.WriteFile("policy.safetensors", must(policy.Marshal(tester.Policy())), 0o666))

	loaded := must(policy.Unmarshal(must(os.ReadFile("policy.safetensors")), backend))
	judge := train.NewLoop(game, agent.NewFrozen(loaded, 1), train.Options{Purpose: env.Evaluation, Episodes: 10})
	check(judge.Run(context.Background()))
	fmt.Println(judge.Tally().Failures, "of 10 episodes fail")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
