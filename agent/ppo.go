package agent

import (
	"cmp"
	"encoding/gob"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

// PPOConfig sets up a [PPO].
type PPOConfig struct {
	Hidden          []int    `yaml:"hidden" min:"1" max:"65536" help:"the widths of the hidden layers, in the actor and in the critic"`
	LearningRate    float64  `yaml:"learning_rate" above:"0" help:"Adam's step size"`
	MaxGradientNorm float64  `yaml:"max_gradient_norm" min:"0" help:"longer gradients are shortened to this; 0 for no limit"`
	Rollout         int      `yaml:"rollout" min:"0" max:"100000000" help:"steps between rounds of updates, across all lanes; 0 to fit the horizon and the lanes"`
	Epochs          int      `yaml:"epochs" min:"1" max:"1000" help:"passes over a rollout"`
	Batch           int      `yaml:"batch" min:"1" max:"1000000" help:"the most steps in one update"`
	Discount        *float64 `yaml:"discount" min:"0" max:"1" help:"what a reward one step later is worth; by default 1 - 2/(horizon - 6), from 0.5 to 0.99"`
	Lambda          float64  `yaml:"lambda" min:"0" max:"1" help:"how far advantages trust real rewards over the critic"`
	Clip            float64  `yaml:"clip" above:"0" max:"1" help:"the share by which a rollout may gain from changing an action's likelihood"`
	Entropy         float64  `yaml:"entropy" min:"0" max:"1000" help:"the reward for keeping actions varied"`
	MarginWeight    float64  `yaml:"margin_weight" min:"0" max:"1e6" help:"the reward for lowering the margin by its usual spread; the riskiest failure pays 1"`
}

// DefaultPPOConfig suits budgets of thousands of steps, not millions.
func DefaultPPOConfig() PPOConfig {
	return PPOConfig{
		Hidden: []int{64, 64}, LearningRate: 1e-3, MaxGradientNorm: 0.5, Epochs: 10, Batch: 64,
		Lambda: 0.95, Clip: 0.2, Entropy: 0.01, MarginWeight: 0.1,
	}
}

// PPO is proximal policy optimisation (Schulman et al., 2017) with a clipped objective
// and generalised advantage estimation.
type PPO struct {
	stager
	config    PPOConfig
	objective *Objective
	actor     *policy.Actor
	choices   distribution
	critic    *nn.Network
	ppoState

	actorTrainer, criticTrainer *nn.Trainer
	inputs                      staged
	// An update downloads outputs and appraised as received, and uploads both gradients as sent.
	received, outputs, appraised   staged
	sent, gradient, valueErrors    staged
	values, nextValues, advantages []float32
	// carried has each lane's advantage at the step after the one being estimated.
	carried []float32
	// order lists the rollout's steps: as they were taken until the epochs shuffle them.
	order []int
}

type ppoState struct {
	Random  *env.Random
	Learned Progress
	// CriticsLead is the number of updates that leave a warm-started actor as it is.
	CriticsLead int64
	// Margins gives the margin's spread, and Returns the units in which the critic predicts.
	Margins, Returns *policy.Normalizer
	// Drawn holds each lane's latest action as it was sampled, before a box's bounds cut it.
	Drawn, LogChances []float32
	Rollout           rollout
}

// NewPPO returns a learner that starts out playing at random.
func NewPPO(config PPOConfig, setup Setup) (*PPO, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	spec, horizon := setup.Spec, horizonOf(setup.Spec)
	// In short episodes a shorter view than deep Q's saves more noise than it loses sight.
	config.Discount = cmp.Or(config.Discount, new(defaultDiscount(max(horizon-6, 1))))
	config.Rollout = cmp.Or(config.Rollout, max(128, 2*horizon, setup.Lanes*min(horizon, 16)))
	config.Batch = min(config.Batch, config.Rollout)
	shape, width := policy.ActorLayout(config.Hidden).Shape(spec), policy.TraceWidth(&spec.Actions)
	err := cmp.Or(
		checkSize("hidden", "the networks and their optimisers", 12*float64(shape.Size())),
		checkSize("batch", "a batch", 8*float64(config.Batch)*units(shape)),
		checkSize("rollout", "a rollout", float64(config.Rollout)*float64(2*shape.Inputs+width+len(spec.Actions.Names)/4+12)),
	)
	if err != nil {
		return nil, err
	}

	p := &PPO{
		stager: stager{setup.Backend}, config: config, objective: setup.objective(),
		actor:  policy.NewActor(setup.Backend, spec, config.Hidden),
		critic: nn.NewNetwork(setup.Backend, nn.Shape{Inputs: shape.Inputs, Hidden: config.Hidden, Outputs: 1}),
		ppoState: ppoState{
			Random: env.NewRandom(setup.Seed, "tester"), Margins: policy.NewNormalizer(1), Returns: policy.NewNormalizer(1),
			Drawn: make([]float32, setup.Lanes*width), LogChances: make([]float32, setup.Lanes),
		},
		carried: make([]float32, setup.Lanes), order: make([]int, config.Rollout),
		values: make([]float32, config.Rollout), nextValues: make([]float32, config.Rollout), advantages: make([]float32, config.Rollout),
	}
	p.choices = newDistribution(p.actor)
	p.inputs = p.stage(config.Batch, shape.Inputs)
	p.received = p.parcel(slot{&p.outputs, config.Batch, shape.Outputs}, slot{&p.appraised, config.Batch, 1})
	p.sent = p.parcel(slot{&p.gradient, config.Batch, shape.Outputs}, slot{&p.valueErrors, config.Batch, 1})
	optimizer := nn.Optimizer{LearningRate: config.LearningRate, MaxGradientNorm: config.MaxGradientNorm}
	p.actorTrainer, p.criticTrainer = nn.NewTrainer(p.actor.Network, config.Batch, optimizer), nn.NewTrainer(p.critic, config.Batch, optimizer)

	weights := env.NewRandom(setup.Seed, "weights").Rand
	p.critic.Randomize(weights)
	p.actor.Network.Randomize(weights)
	// A last layer of zeros prefers no action.
	parameters, last := p.actor.Network.Parameters(), shape.Layers()[len(config.Hidden)]
	clear(parameters[len(parameters)-(last.Inputs+1)*last.Outputs:])
	return p, p.actor.Network.SetParameters(parameters)
}

func (p *PPO) drawn(lane int) []float32 { return numeric.Row(p.Drawn, len(p.LogChances), lane) }

// Preview implements [Previewer].
func (p *PPO) Preview(states []env.State) { p.actor.Preview(states) }

// Act implements [Agent].
func (p *PPO) Act(lane int, state *env.State, action *env.Action) {
	p.choices.set(p.actor.Of(state), state.Mask)
	p.choices.draw(p.Random.Rand, p.drawn(lane))
	p.LogChances[lane] = float32(p.choices.logChance(p.drawn(lane)))
	policy.Follow(p.drawn(lane), &p.actor.Spec().Actions, state, action)
}

// Observe implements [Agent].
func (p *PPO) Observe(step *Step) error {
	if step.To.End == env.Lost {
		return nil
	}
	return p.record(step, p.objective.Reward(step))
}

// record adds a step to the rollout, and learns once that is full.
func (p *PPO) record(step *Step, reward float64) error {
	from, to, r := step.From, step.To, &p.Rollout
	taken := rolloutStep{
		Lane: step.Lane, First: from.Elapsed == 0, Terminated: to.End == env.Terminated,
		Reward: float32(reward), LogChance: p.LogChances[step.Lane],
	}
	if margin := p.objective.Margin; margin >= 0 {
		taken.MarginDrop = float32(from.Measurements[margin] - to.Measurements[margin])
		p.Margins.Observe([]float32{float32(to.Measurements[margin])})
	}
	r.Steps, r.Actions, r.Masks = append(r.Steps, taken), append(r.Actions, p.drawn(step.Lane)...), append(r.Masks, from.Mask...)
	r.States, r.NextStates = p.appendState(r.States, from), p.appendState(r.NextStates, to)
	if len(r.Steps) < p.config.Rollout {
		return nil
	}
	defer r.clear()
	return p.learn()
}

func (p *PPO) appendState(states []float32, state *env.State) []float32 {
	end := len(states)
	states = slices.Grow(states, p.inputs.Cols)[:end+p.inputs.Cols]
	p.actor.Flatten(states[end:], state)
	return states
}

// Adapt implements [Adapter]. The steps awaiting an update were rewarded by another rule.
func (p *PPO) Adapt(bool) error {
	p.Rollout.clear()
	p.Margins = policy.NewNormalizer(1)
	return nil
}

// Policy implements [Agent].
func (p *PPO) Policy() policy.Policy { return p.actor }

// Progress implements [Agent].
func (p *PPO) Progress() Progress { return p.Learned }

func (p *PPO) state() saved {
	return saved{&p.ppoState, p.actor.Normalizer, savedTrainer{p.actorTrainer}, savedTrainer{p.criticTrainer}}
}

// Save implements [Agent].
func (p *PPO) Save(encoder *gob.Encoder) error { return p.state().save(encoder) }

// Load implements [Agent].
func (p *PPO) Load(decoder *gob.Decoder) error { return p.state().load(decoder) }
