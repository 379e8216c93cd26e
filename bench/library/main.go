// Command library is what bench/scale.py times as a user's Go program: it trains the
// default tester on a system of its own, and then plays the policy from its file's bytes.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// swing is a weakly damped load, which pushes in its own rhythm drive against a wall.
type swing struct{ position, speed float64 }

const wall = 9

func (s *swing) Reset(_ env.Start, out *env.State) error {
	*s = swing{}
	s.show(out)
	return nil
}

func (s *swing) Step(push env.Action, out *env.State) error {
	s.speed += 0.5*float64(push.Index-1) - 0.2*s.position - 0.1*s.speed
	s.position += s.speed
	s.show(out)
	if math.Abs(s.position) >= wall {
		out.Fail(0, "")
		out.End = env.Terminated
	}
	return nil
}

func (s *swing) show(out *env.State) {
	out.Observation[0], out.Observation[1] = s.position, s.speed
	out.Measurements[0] = wall - math.Abs(s.position)
}

func main() {
	steps := flag.Int64("steps", 10_000, "train for this many steps, and then play as many")
	flag.Parse()
	if err := trainAndPlay(context.Background(), *steps); err != nil {
		log.Fatal(err)
	}
}

func trainAndPlay(ctx context.Context, steps int64) error {
	game := env.WithHorizon(env.Batch(&env.Spec{
		Name:         "swing",
		Observation:  []env.Field{{Name: "position"}, {Name: "speed"}},
		Measurements: []env.Field{{Name: "gap"}},
		Margin:       "gap",
		Actions:      env.Actions{Names: []string{"left", "none", "right"}},
		Failures:     []env.FailureKind{{Name: "hit", Risk: 1}},
	}, &swing{}), 50)
	backend, err := cpu.New(cpu.Options{})
	if err != nil {
		return err
	}
	tester, err := agent.NewAuto(agent.DefaultAutoConfig(), agent.Setup{Spec: game.Spec(), Lanes: 1, Seed: 1, Backend: backend})
	if err != nil {
		return err
	}
	if err := train.NewLoop(game, tester, train.Options{Steps: steps}).Run(ctx); err != nil {
		return err
	}
	file, err := policy.Marshal(tester.Policy())
	if err != nil {
		return err
	}
	frozen, err := policy.Unmarshal(file, backend)
	if err != nil {
		return err
	}
	judge := train.NewLoop(game, agent.NewFrozen(frozen, 1), train.Options{Purpose: env.Evaluation, Steps: steps})
	if err := judge.Run(ctx); err != nil {
		return err
	}
	fmt.Println(judge.Tally().Failures, "failures")
	return nil
}
