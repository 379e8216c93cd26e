package agent

import (
	"cmp"
	"encoding/gob"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/replay"
)

// DQNConfig sets up a [DQN].
type DQNConfig struct {
	NetworkConfig `yaml:",inline"`
	Discount      *float64 `yaml:"discount" min:"0" max:"1" help:"what a reward one step later is worth; by default 1 - 2/horizon, from 0.5 to 0.99"`
	NStep         int      `yaml:"n_step" min:"0" max:"1000" help:"steps of real reward before the estimate takes over; 0 for a tenth of an episode, up to 10"`
	TargetEvery   int64    `yaml:"target_every" min:"1" help:"steps between copies to the target network"`
	Double        bool     `yaml:"double" help:"pick the next action with one network and value it with the other"`
	Dueling       *bool    `yaml:"dueling" help:"split values into the state's and each action's; by default on with the per_action head"`
	Priority      float64  `yaml:"priority" min:"0" max:"1" help:"how strongly surprising steps are replayed more; 0 for evenly"`
	Correction    float64  `yaml:"priority_correction" min:"0" max:"1" help:"how much of the resulting bias is undone"`
	MarginWeight  float64  `yaml:"margin_weight" min:"0" max:"1e6" help:"the reward for lowering the margin by its usual spread; the riskiest failure pays 1"`
}

// DefaultDQNConfig turns every extension on.
func DefaultDQNConfig() DQNConfig {
	return DQNConfig{
		NetworkConfig: NetworkConfig{
			Hidden: []int{64, 64}, Head: "auto", Candidates: 32, LearningRate: 1e-3, MaxGradientNorm: 10,
			Batch: 64, Buffer: 100_000, Warmup: 200, TrainEvery: 1, Updates: 1,
			Exploration: Exploration{From: 1, To: 0.02, Steps: 3000},
		},
		TargetEvery: 200, Double: true, Priority: 0.5, Correction: 0.5, MarginWeight: 0.1,
	}
}

// DQN is deep Q-learning (Mnih et al., 2015) with double estimates (van Hasselt et
// al., 2016), a dueling head (Wang et al., 2016), n-step returns and prioritised replay.
type DQN struct {
	*learner
	config     DQNConfig
	greedy     policy.Policy
	target     *nn.Network
	priorities *replay.Priorities
	// margins tracks the margin's spread. A remembered drop is scaled when it is
	// replayed, so that old and new steps are measured alike.
	margins *policy.Normalizer

	// options is how many actions the next state's maximum is taken over.
	options                     int
	onlinePass, targetPass      *nn.Pass
	legal                       []bool
	nextStates, nextActions     staged
	nextLegal                   staged
	rewards, discounts, targets staged
	best, bestAction, values    nn.Matrix
}

// What a buffer row holds after its state and action. A window row has the first two.
const (
	dqnReward = iota
	dqnMarginDrop
	dqnDiscount
	dqnNextState
)

// NewDQN returns a learner with random weights.
func NewDQN(config DQNConfig, setup Setup) (*DQN, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	spec, actions := setup.Spec, len(setup.Spec.Actions.Names)
	horizon := horizonOf(spec)
	config.Discount = cmp.Or(config.Discount, new(defaultDiscount(horizon)))
	config.NStep = cmp.Or(config.NStep, min(max(horizon/10, 1), 10))
	head, err := config.head(&spec.Actions)
	if err != nil {
		return nil, err
	}
	layout := policy.Layout{Head: head, Outputs: 1, Dueling: head == policy.PerAction}
	if config.Dueling != nil {
		if layout.Dueling = *config.Dueling; layout.Dueling && head != policy.PerAction {
			return nil, setting.Errorf("dueling", "applies only to the per_action head")
		}
	}
	l, err := newLearner(config.NetworkConfig, setup, layout, memory{
		windowSteps: config.NStep, windowExtra: dqnDiscount,
		bufferExtra: dqnNextState + layout.StateSize(spec), maskSize: actions,
	})
	if err != nil {
		return nil, err
	}

	network, batch := l.predictor.Network, config.Batch
	d := &DQN{
		learner: l, config: config, greedy: policy.Values{Predictor: l.predictor},
		target:  nn.NewNetwork(l.backend, network.Shape()),
		options: actions, legal: make([]bool, actions),
		best: nn.NewMatrix(l.backend, batch, 1), values: nn.NewMatrix(l.backend, batch, 1),
	}
	passRows, sent := batch, []slot{{&d.nextStates, batch, l.stateSize}, {&d.rewards, batch, 1}, {&d.discounts, batch, 1}}
	if head == policy.Features {
		if actions == 0 || actions > config.Candidates {
			d.options = config.Candidates
		}
		passRows *= d.options
		if err := checkSize("candidates", "scoring a batch's candidates", 2*float64(passRows)*units(network.Shape())); err != nil {
			return nil, err
		}
		sent, d.bestAction = append(sent, slot{&d.nextActions, passRows, l.candidates.Width}), nn.NewMatrix(l.backend, batch, l.candidates.Width)
	}
	l.pack(append(sent, slot{&d.nextLegal, batch, d.options}), []slot{{&d.targets, batch, 1}, {&l.predictions, batch, 1}})
	d.onlinePass, d.targetPass = network.NewPass(passRows), d.target.NewPass(passRows)
	d.target.CopyFrom(network)
	return d, d.Adapt(false)
}

// Adapt implements [Adapter]. The network stays, but remembered steps are dropped: they
// hold the rewards of an earlier objective, or the answers of an earlier system.
func (d *DQN) Adapt(bool) error {
	d.buffer.Clear()
	if d.margins = policy.NewNormalizer(1); d.config.Priority > 0 {
		d.priorities = replay.NewPriorities(d.config.Buffer, d.config.Priority, d.config.Correction)
	}
	return nil
}

// Act implements [Agent].
func (d *DQN) Act(lane int, state *env.State, action *env.Action) {
	d.explorer.act(lane, state, d.greedy, action)
}

// Observe implements [Agent].
func (d *DQN) Observe(step *Step) error {
	from, to := step.From, step.To
	if row := d.remember(step); row != nil {
		row[dqnReward], row[dqnMarginDrop] = float32(d.objective.Reward(step)), 0
		if margin := d.objective.Margin; margin >= 0 {
			row[dqnMarginDrop] = float32(from.Measurements[margin] - to.Measurements[margin])
			d.margins.Observe([]float32{float32(to.Measurements[margin])})
		}
	}
	for window := &d.windows[step.Lane]; ripe(window, to); window.Pop() {
		d.storeReturn(window, to)
	}
	if d.explorer.Taken%d.config.TargetEvery == 0 {
		d.target.CopyFrom(d.predictor.Network)
	}
	return d.learn(d.update)
}

// storeReturn remembers the window's oldest step with the discounted sum of what followed it.
func (d *DQN) storeReturn(window *replay.Window, last *env.State) {
	var reward, drop, discount float32 = 0, 0, 1
	for i := range window.Len {
		step := window.Row(i)[d.inputSize:]
		reward += discount * step[dqnReward]
		drop += discount * step[dqnMarginDrop]
		discount *= float32(*d.config.Discount)
	}
	// A truncated episode could have gone on, so its last state keeps its value.
	if last.End == env.Terminated {
		discount = 0
	}
	index, row := d.store(window)
	row[dqnReward], row[dqnMarginDrop], row[dqnDiscount] = reward, drop, discount
	d.predictor.Flatten(row[dqnNextState:], last)
	d.buffer.SetMask(index, last.Mask)
	if d.priorities != nil {
		d.priorities.Add(index)
	}
}

func (d *DQN) update() error {
	random := d.explorer.Random.Rand
	if d.priorities != nil {
		d.priorities.Sample(d.rows, d.weights.host, random)
	} else {
		d.buffer.Sample(d.rows, random)
	}
	marginWeight := float32(d.config.MarginWeight) * d.margins.Scale[0]
	for i, index := range d.rows {
		row := d.buffer.Row(index)[d.inputSize:]
		d.rewards.host[i], d.discounts.host[i] = row[dqnReward]+marginWeight*row[dqnMarginDrop], row[dqnDiscount]
		d.predictor.Normalizer.Apply(d.nextStates.row(i), row[dqnNextState:])
		d.buffer.Mask(index, d.legal)
		if !d.stageOptions(i) {
			d.discounts.host[i] = 0
		}
	}
	d.send()
	d.valueNextStates()
	d.backend.MultiplyAdd(d.targets.Matrix, d.discounts.Matrix, d.values, d.rewards.Matrix)
	if err := d.fit(d.targets.Matrix, nn.Huber); err != nil || d.priorities == nil {
		return err
	}
	for i, index := range d.rows {
		d.priorities.Update(index, d.targets.host[i]-d.predictions.host[i])
	}
	return nil
}

// stageOptions lists what is legal in the next state of batch row i, and reports whether anything is.
func (d *DQN) stageOptions(i int) (open bool) {
	flags := d.nextLegal.row(i)
	clear(flags)
	if d.candidates == nil {
		for action, legal := range d.legal {
			if legal {
				flags[action], open = 1, true
			}
		}
		return open
	}
	d.candidates.Draw(d.legal, d.options, d.explorer.Random.Rand)
	copy(d.nextActions.host[i*d.options*d.candidates.Width:], d.candidates.Features)
	for option := range d.candidates.Len() {
		flags[option] = 1
	}
	return d.candidates.Len() > 0
}

// valueNextStates sets values to the target network's value of each next state's best legal action.
func (d *DQN) valueNextStates() {
	states, batch, chooser := d.nextStates.Matrix, d.config.Batch, d.targetPass
	if d.config.Double {
		chooser = d.onlinePass
	}
	if d.candidates != nil {
		actions := d.nextActions.Matrix
		d.backend.MaskedArgmax(d.best, chooser.ForwardShared(states, actions).Reshape(batch, d.options), d.nextLegal.Matrix)
		d.backend.Gather(d.bestAction, actions.Reshape(batch, d.options*d.candidates.Width), d.best)
		d.backend.Copy(d.values, d.targetPass.ForwardShared(states, d.bestAction))
		return
	}
	values := chooser.Forward(states)
	d.backend.MaskedArgmax(d.best, values, d.nextLegal.Matrix)
	if d.config.Double {
		values = d.targetPass.Forward(states)
	}
	d.backend.Gather(d.values, values, d.best)
}

// Policy implements [Agent].
func (d *DQN) Policy() policy.Policy { return d.greedy }

func (d *DQN) state() saved {
	state := append(d.learner.state(), savedNetwork{d.target}, d.margins)
	if d.priorities != nil {
		state = append(state, d.priorities)
	}
	return state
}

// Save implements [Agent].
func (d *DQN) Save(encoder *gob.Encoder) error { return d.state().save(encoder) }

// Load implements [Agent].
func (d *DQN) Load(decoder *gob.Decoder) error { return d.state().load(decoder) }
