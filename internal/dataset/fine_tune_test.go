package dataset

import (
	"errors"
	"testing"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/train"
)

// ledge falls after three steps in one direction, which the wiring of its actions decides.
type ledge struct{ wiring, x, steps int }

func (l *ledge) Reset(_ env.Start, out *env.State) error {
	l.x, l.steps = 0, 0
	out.Observation[0], out.Observation[1] = 0, 0
	return nil
}

func (l *ledge) Step(action env.Action, out *env.State) error {
	l.x, l.steps = l.x+l.wiring*(2*action.Index-1), l.steps+1
	out.Observation[0], out.Observation[1] = float64(l.x), float64(l.steps)
	if l.x == 3 {
		out.Fail(0, "")
	}
	if l.x == 3 || l.steps == 3 {
		out.End = env.Terminated
	}
	return nil
}

func TestFineTuningLearnsASystemThatIsWiredOtherwise(t *testing.T) {
	spec := &env.Spec{
		Observation: []env.Field{env.Unbounded("x"), env.Unbounded("steps")}, Horizon: 3,
		Actions: env.Actions{Names: []string{"a", "b"}}, Failures: []env.FailureKind{{Name: "fall", Risk: 1}},
	}
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	play := func(wiring int, tester agent.Agent, options train.Options) int64 {
		loop := train.NewLoop(env.Batch(spec, &ledge{wiring: wiring}), tester, options)
		check(loop.Run(t.Context()))
		return loop.Tally().Failures
	}
	backend, backendErr := cpu.New(cpu.Options{Threads: 1})
	dir, setup := t.TempDir(), agent.Setup{Spec: spec, Lanes: 1, Seed: 1, Backend: backend}
	w, err := NewWriter(dir, spec, 1<<20)
	check(backendErr, err, w.Prepare())
	play(-1, agent.NewRandom(setup), train.Options{Episodes: 200, Recorder: w})
	check(w.Finish())

	dfp := agent.DefaultDFPConfig()
	dfp.Hidden, dfp.Offsets = []int{32}, []int{1, 3}
	for name, build := range map[string]func() (agent.Agent, error){
		"auto":   func() (agent.Agent, error) { return agent.NewAuto(agent.DefaultAutoConfig(), setup) },
		"dfp":    func() (agent.Agent, error) { return agent.NewDFP(dfp, setup) },
		"dqn":    func() (agent.Agent, error) { return agent.NewDQN(agent.DefaultDQNConfig(), setup) },
		"qtable": func() (agent.Agent, error) { return agent.NewQTable(agent.DefaultQTableConfig(), setup) },
	} {
		source, sourceErr := build()
		tester, err := build()
		check(sourceErr, err)
		play(1, source, train.Options{Steps: 800})
		earlier := source.Policy()
		if auto, ok := source.(*agent.Auto); ok {
			earlier = auto.Policies()["planner"]
		}
		check(agent.WarmStart(tester, earlier))
		_, err = agent.FineTune(t.Context(), tester, Recording(dir, spec), 1000, func(float64) {})
		check(err)
		tuned := tester.Policy()
		if auto, ok := tester.(*agent.Auto); ok {
			tuned = auto.PolicyLike(earlier)
		}
		ten := train.Options{Episodes: 10}
		if before, after := play(-1, agent.NewFrozen(earlier, 1), ten), play(-1, agent.NewFrozen(tuned, 1), ten); before > 2 || after < 10 {
			t.Errorf("%s fails %d of 10 episodes before and %d after", name, before, after)
		}
	}
}
