package agent

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// planning seeks new failures by looking ahead in a model that it learns as it goes.
type planning struct {
	objective *Objective
	model     *modeller
	// planner is nil until the model has a world.
	planner *policy.Planner
	aim     policy.Aim
	planningState
}

type planningState struct {
	Random  *env.Random
	Novelty []novelty
	Tries   *policy.Tries
	// Rate is the gain that plans have lately expected of a step. A step that promises
	// less is better spent on a new episode.
	Rate  float32
	Memos []policy.Memo
	// Chosen has each lane's action, which is planned before it is asked for.
	Chosen []env.Action
}

func newPlanning(config ModelConfig, setup Setup) (*planning, error) {
	model, err := newModeller(config, setup)
	p := &planning{objective: setup.Objective, model: model, planningState: planningState{
		Random: env.NewRandom(setup.Seed, "planner"), Memos: make([]policy.Memo, setup.Lanes), Chosen: env.NewActions(setup.Spec, setup.Lanes),
	}}
	p.aim.Novelty = func(kind int, observation []float32) float32 {
		return 1 - float32(p.objective.NoveltyOr(1))*(1-p.Novelty[kind].chance(observation))
	}
	p.forget(setup.Spec)
	return p, err
}

// forget makes every failure new again.
func (p *planning) forget(spec *env.Spec) {
	p.Novelty, p.Tries = nil, policy.NewTries(len(spec.Actions.Names))
	for range spec.Failures {
		p.Novelty = append(p.Novelty, newNovelty(len(spec.Observation)))
	}
}

// ready makes the planner once there is a model to plan in, and reports whether there is.
func (p *planning) ready() bool {
	if p.planner == nil && p.model.world != nil {
		p.planner = policy.NewPlanner(p.model.world)
	}
	return p.planner != nil
}

// direct plans the lane's next action, and reports whether to abandon the episode instead.
func (p *planning) direct(lane int, state *env.State) (hopeless bool) {
	p.aim.Seek(p.objective.Worth, p.objective.Price)
	const few, lately = 3, 200
	// Before the first few failures no episode can be told from a hopeless one.
	p.aim.Toll, p.aim.Tries, p.aim.MayAbandon = p.Rate, p.Tries, p.model.failures.Len() >= few
	prospect := p.planner.Plan(&p.aim, state, &p.Memos[lane], p.Random.Rand, &p.Chosen[lane])
	if prospect.Hopeless {
		prospect.Gain = 0
	}
	p.Rate += (prospect.Gain - p.Rate) / lately
	return prospect.Hopeless
}

func (p *planning) observe(step *Step) error {
	if step.To.End == env.Lost {
		return nil
	}
	taken, err := p.model.observe(step)
	if len(step.Action.Vector) == 0 {
		p.Tries.Add(taken.observation, step.Action.Index)
	}
	for i, failure := range step.To.Failures {
		p.Novelty[failure.Kind].add(taken.observation, failure.Signature, step.New[i])
	}
	return err
}

func (p *planning) adapt(relearned bool) {
	if relearned {
		p.model.Current = 0
		p.forget(p.model.setup.Spec)
	}
	if p.ready() && p.model.world.Margin != p.objective.Margin {
		p.model.setMargin(p.objective.Margin)
	}
}

// policy seeks any failure, new or not.
func (p *planning) policy() *policy.Planner {
	p.planner.Aim.Seek(p.objective.Worth, p.objective.Price)
	return p.planner
}
