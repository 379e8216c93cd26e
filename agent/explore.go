package agent

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// Exploration is the schedule on which a learner tries random actions.
type Exploration struct {
	From  float64 `yaml:"from" min:"0" max:"1" help:"the chance of a random action at first"`
	To    float64 `yaml:"to" min:"0" max:"1" help:"that chance in the end"`
	Steps int64   `yaml:"steps" min:"0" help:"the steps over which it falls"`
	Hold  int     `yaml:"hold" min:"0" help:"the most steps for which a random action is held; 0 for half an episode, if those are long"`
}

// explorer is ε-greedy, with random actions held for heavy-tailed times (Dabney,
// Ostrovski and Barreto, 2021): many failures need one push kept up, which
// independent draws never give.
type explorer struct {
	Exploration
	explorerState
	// sample draws an exploring action.
	sample func(state *env.State, action *env.Action)
}

type explorerState struct {
	Random *env.Random
	Taken  int64
	// Skipped is how far into the schedule a warm start began.
	Skipped int64
	// Held is each lane's latest random action, and Left how much longer it lasts.
	Held []env.Action
	Left []int
}

func newExplorer(schedule Exploration, setup Setup) *explorer {
	// Within a short episode chance repeats an action often enough.
	if horizon := horizonOf(setup.Spec); schedule.Hold == 0 && horizon > 20 {
		schedule.Hold = horizon / 2
	}
	schedule.Hold = max(schedule.Hold, 1)
	e := &explorer{Exploration: schedule, explorerState: explorerState{
		Random: env.NewRandom(setup.Seed, "tester"),
		Held:   env.NewActions(setup.Spec, setup.Lanes), Left: make([]int, setup.Lanes),
	}}
	e.sample = func(state *env.State, action *env.Action) {
		setup.Spec.Actions.Sample(state.Mask, e.Random.Rand, action)
	}
	return e
}

func (e *explorer) epsilon() float64 {
	if e.Taken >= e.Steps-e.Skipped {
		return e.To
	}
	return e.From + (e.To-e.From)*float64(e.Taken+e.Skipped)/float64(e.Steps)
}

func (e *explorer) act(lane int, state *env.State, greedy policy.Policy, action *env.Action) {
	switch held := &e.Held[lane]; {
	case e.Left[lane] > 0 && state.Allows(*held):
		e.Left[lane]--
		action.CopyFrom(*held)
	case e.Random.Float64() < e.epsilon():
		e.sample(state, action)
		held.CopyFrom(*action)
		// The chance of lasting n steps or more is 1/n.
		e.Left[lane] = int(min(1/(1-e.Random.Float64()), float64(e.Hold))) - 1
	default:
		e.Left[lane] = 0
		greedy.Act(state, e.Random.Rand, action)
	}
}

func (e *explorer) observe(lane int, to *env.State) {
	e.Taken++
	if to.End != env.Running {
		e.Left[lane] = 0
	}
}
