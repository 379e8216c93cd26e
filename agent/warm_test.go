package agent_test

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

// warmed starts with another seed than the source had.
func warmed(build builder, earlier ...policy.Policy) builder {
	return func(setup agent.Setup) (agent.Agent, error) {
		setup.Seed++
		tester := must(build(setup))
		return tester, agent.WarmStart(tester, earlier...)
	}
}

func TestAWarmStartFindsMoreAndResumesWithoutItsSource(t *testing.T) {
	testers := maps.Clone(learners)
	testers["cem"], testers["fuzzer"] = searches["cem"], searches["fuzzer"]
	forEachTesterAndGame(t, testers, func(t *testing.T, open opener, plain builder) {
		const steps = 400
		// The toys fail in few ways, and auto avoids a known failure unless repeats pay.
		build := func(setup agent.Setup) (agent.Agent, error) {
			setup.Objective = must(agent.Aim{Novelty: new(0.0)}.Objective(setup.Spec))
			return plain(setup)
		}
		source := trained(t, open, build, 1500)
		file := must(policy.Marshal(source.Policy()))
		earlier := must(policy.Unmarshal(file, must(cpu.New(cpu.Options{}))))
		cold, _ := newLoop(open, build, steps)
		warm, straight := newLoop(open, warmed(build, earlier), steps)
		path := filepath.Join(t.TempDir(), "state")
		if err := errors.Join(train.WriteCheckpoint(path, warm), cold.Run(t.Context()), warm.Run(t.Context())); err != nil {
			t.Fatal(err)
		}
		// A search breaks the toys within a few episodes anyway, so its head start has its own test.
		_, isSearch := earlier.(*policy.Sequence)
		if got, want := warm.Tally().Failures, cold.Tally().Failures; got <= want && !isSearch {
			t.Errorf("%d failures, against %d from a cold start", got, want)
		}
		if !bytes.Equal(file, must(policy.Marshal(earlier))) {
			t.Error("the source changed")
		}

		resumed, tester := newLoop(open, func(setup agent.Setup) (agent.Agent, error) {
			setup.Seed++
			return build(setup)
		}, steps)
		if err := errors.Join(train.ReadCheckpoint(path, resumed), resumed.Rejoin(0), resumed.Run(t.Context())); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(must(policy.Marshal(tester.Policy())), must(policy.Marshal(straight.Policy()))) || tester.Progress() != straight.Progress() {
			t.Error("the resumed run learned something else")
		}
	})
}

func TestAWarmSearchBeginsNearItsSequence(t *testing.T) {
	spec := must(envtest.Dial(1)).Spec()
	earlier, action := policy.NewSequence(spec), env.NewActions(spec, 1)[0]
	earlier.Trace = slices.Repeat([]float32{0.4}, len(spec.Actions.Box))
	near := func(build builder) (count int) {
		for seed := range int64(100) {
			tester := must(build(agent.Setup{Spec: spec, Lanes: 1, Seed: seed}))
			if director, ok := tester.(agent.Director); ok {
				director.Open(0, &agent.Opening{})
			}
			tester.Act(0, &env.State{}, &action)
			if taken := policy.AppendAction(nil, &spec.Actions, action)[0]; 0.1 < taken && taken < 0.7 {
				count++
			}
		}
		return count
	}
	for _, name := range []string{"cem", "fuzzer"} {
		if warm, cold := near(warmed(searches[name], earlier)), near(searches[name]); warm < 50 || cold > 35 {
			t.Errorf("%s: %d of 100 first actions are near it, and %d from a cold start", name, warm, cold)
		}
	}
}

func TestAWarmStartSaysWhatDoesNotFit(t *testing.T) {
	values, planner := trained(t, envtest.Corridor, learners["dqn"], 10).Policy(), trained(t, envtest.Corridor, learners["auto"], 210).(*agent.Auto).Policies()["planner"]
	for want, misfit := range map[string]struct {
		open    opener
		build   builder
		earlier policy.Policy
	}{
		"does not fit":                {envtest.Dial, learners["dqn"], values},
		"for the tester dqn":          {envtest.Corridor, learners["auto"], values},
		"for the tester auto":         {envtest.Corridor, learners["ppo"], planner},
		"a tester that learns":        {envtest.Corridor, searches["mcts"], values},
		"has learned nothing":         {envtest.Corridor, searches["cem"], policy.NewSequence(values.Spec())},
		"tester.hidden=[32,32]":       {envtest.Corridor, dqn(func(c *agent.DQNConfig) { c.Hidden = []int{8} }), values},
		"tester.dueling=true":         {envtest.Corridor, dqn(func(c *agent.DQNConfig) { c.Dueling = new(false) }), values},
		"tester.model.hidden=[32,32]": {envtest.Corridor, auto(func(c *agent.AutoConfig) { c.Model.Hidden = []int{8} }), planner},
	} {
		_, tester := newLoop(misfit.open, misfit.build, 1)
		if err := agent.WarmStart(tester, misfit.earlier); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
