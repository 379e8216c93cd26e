package agent_test

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/train"
)

type (
	opener  func(lanes int) (env.Game, error)
	builder func(agent.Setup) (agent.Agent, error)
)

func small(network *agent.NetworkConfig) {
	network.Hidden, network.Batch, network.Buffer, network.Warmup, network.Candidates = []int{32, 32}, 32, 1500, 50, 16
	network.Exploration = agent.Exploration{From: 1, To: 0.3, Steps: 1000, Hold: 3}
}

func changed[C any, A agent.Agent](config C, change func(*C), build func(C, agent.Setup) (A, error)) builder {
	change(&config)
	return func(setup agent.Setup) (agent.Agent, error) { return build(config, setup) }
}

func qtable(change func(*agent.QTableConfig)) builder {
	return changed(agent.DefaultQTableConfig(), change, agent.NewQTable)
}

func dqn(change func(*agent.DQNConfig)) builder {
	config := agent.DefaultDQNConfig()
	small(&config.NetworkConfig)
	return changed(config, change, agent.NewDQN)
}

func dfp(change func(*agent.DFPConfig)) builder {
	config := agent.DefaultDFPConfig()
	small(&config.NetworkConfig)
	return changed(config, change, agent.NewDFP)
}

func ppo(change func(*agent.PPOConfig)) builder {
	config := agent.DefaultPPOConfig()
	config.Hidden = []int{32, 32}
	return changed(config, change, agent.NewPPO)
}

func auto(change func(*agent.AutoConfig)) builder {
	config := agent.DefaultAutoConfig()
	config.Model.Hidden, config.Model.Batch, config.Model.Updates = []int{32, 32}, 32, 1
	return changed(config, change, agent.NewAuto)
}

var learners = map[string]builder{
	"auto":   auto(func(*agent.AutoConfig) {}),
	"qtable": qtable(func(c *agent.QTableConfig) { c.Bins, c.Exploration.Steps = 18, 3000 }),
	"dqn":    dqn(func(*agent.DQNConfig) {}),
	"dfp":    dfp(func(*agent.DFPConfig) {}),
	"ppo":    ppo(func(*agent.PPOConfig) {}),
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLoop(open opener, build builder, steps int64) (*train.Loop, agent.Agent) {
	game := must(open(2))
	tester := must(build(agent.Setup{Spec: game.Spec(), Lanes: 2, Seed: 1, Backend: must(cpu.New(cpu.Options{Threads: 1}))}))
	return train.NewLoop(game, tester, train.Options{Seed: 1, Steps: steps}), tester
}

func trained(t *testing.T, open opener, build builder, steps int64) agent.Agent {
	t.Helper()
	loop, tester := newLoop(open, build, steps)
	if err := loop.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tester
}

func failureRate(t *testing.T, open opener, frozen policy.Policy) float64 {
	t.Helper()
	loop := train.NewLoop(must(open(1)), agent.NewFrozen(frozen, 1), train.Options{Purpose: env.Evaluation, Episodes: 300})
	if err := loop.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	rate, _, _ := loop.Tally().FailureRate()
	return rate
}

func forEachTesterAndGame(t *testing.T, testers map[string]builder, test func(t *testing.T, open opener, build builder)) {
	for name, build := range testers {
		for game, open := range map[string]opener{"corridor": envtest.Corridor, "dial": envtest.Dial} {
			t.Run(name+"/"+game, func(t *testing.T) { test(t, open, build) })
		}
	}
}

// The corridor refuses illegal actions, so this also shows that masks are kept.
func TestLearnersBreakTheToysFromTheirPolicyFiles(t *testing.T) {
	forEachTesterAndGame(t, learners, func(t *testing.T, open opener, build builder) {
		file := must(policy.Marshal(trained(t, open, build, 5000).Policy()))
		frozen := must(policy.Unmarshal(file, must(cpu.New(cpu.Options{}))))
		random := failureRate(t, open, policy.NewRandom(frozen.Spec()))
		if rate := failureRate(t, open, frozen); rate < 0.6 || rate < random+0.4 {
			t.Errorf("%.2f of episodes fail, against random's %.2f", rate, random)
		}
		if !bytes.Equal(file, must(policy.Marshal(frozen))) {
			t.Error("the policy changed on its way through a file")
		}
	})
}

func TestResumingChangesNothing(t *testing.T) {
	testers := maps.Clone(learners)
	maps.Copy(testers, searches)
	forEachTesterAndGame(t, testers, func(t *testing.T, open opener, build builder) {
		const steps = 2400
		path := filepath.Join(t.TempDir(), "state")
		var tester agent.Agent
		// The stops fall before the warm-up ends, mid-episode, and after the buffer wraps.
		for i, stop := range []int64{10, 506, 1702, steps} {
			var loop *train.Loop
			loop, tester = newLoop(open, build, steps)
			var err error
			if i > 0 {
				err = errors.Join(train.ReadCheckpoint(path, loop), loop.Rejoin(0))
			}
			for err == nil && loop.Tally().Steps < stop {
				err = loop.Round(t.Context())
			}
			if err := errors.Join(err, train.WriteCheckpoint(path, loop)); err != nil {
				t.Fatal(err)
			}
		}
		straight := trained(t, open, build, steps)
		if !bytes.Equal(must(policy.Marshal(tester.Policy())), must(policy.Marshal(straight.Policy()))) || tester.Progress() != straight.Progress() {
			t.Error("the resumed run learned something else")
		}
	})
}

func TestNoAllocationPerStep(t *testing.T) {
	builders := map[string]builder{
		"random":       func(setup agent.Setup) (agent.Agent, error) { return agent.NewRandom(setup), nil },
		"dqn features": dqn(func(c *agent.DQNConfig) { c.Head = "features" }),
		"dfp features": dfp(func(c *agent.DFPConfig) { c.Head = "features" }),
		"qtable":       learners["qtable"], "dqn": learners["dqn"], "dfp": learners["dfp"],
		"ppo": learners["ppo"], "cem": searches["cem"], "mcts": searches["mcts replaying"],
	}
	for name, build := range builders {
		loop, _ := newLoop(envtest.Corridor, build, 0)
		rounds := func() {
			for range 1000 {
				_ = loop.Round(t.Context())
			}
		}
		if allocations := testing.AllocsPerRun(1, rounds); allocations > 0 || loop.Tally().Steps != 4000 {
			t.Errorf("%s: %v allocations; %d steps", name, allocations, loop.Tally().Steps)
		}
	}
}

func TestDivergenceStops(t *testing.T) {
	for _, build := range []builder{
		dqn(func(c *agent.DQNConfig) { c.LearningRate = 1e6 }),
		dfp(func(c *agent.DFPConfig) { c.LearningRate = 1e30 }),
		auto(func(c *agent.AutoConfig) { c.Model.LearningRate = 1e6 }),
		ppo(func(c *agent.PPOConfig) { c.LearningRate = 1e6 }),
	} {
		loop, _ := newLoop(envtest.Corridor, build, 2000)
		if err := loop.Run(t.Context()); !errors.Is(err, agent.ErrDiverged) || loop.CanSave() {
			t.Errorf("got %v; the loop may be saved: %v", err, loop.CanSave())
		}
	}
}
