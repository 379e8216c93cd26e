package agent

import (
	"encoding/gob"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/replay"
)

// modeller fits a [policy.World] to all the steps that it is shown.
type modeller struct {
	config  ModelConfig
	setup   Setup
	layout  transitions
	actions *policy.Candidates
	// Failures are rare, so they have a buffer of their own and a fixed share of each batch.
	steps, failures *replay.Buffer
	modellerState

	// These are nil until the warm-up has shown what kind of world it is.
	world   *policy.World
	trainer *nn.Trainer
	average *nn.Average

	inputs, gradient       staged
	outputs, point, change []float32
	batch                  []transition
}

type modellerState struct {
	Random   *env.Random
	Progress Progress
	Stepwise []bool
	// Latest is the row of the latest step. Current counts those since the system last changed.
	Latest, Current int
	// Changes sums the squared changes of each value of a point.
	Changes []squares
	// Closest is the lowest margin above zero that did not end in a failure.
	Closest float32
}

const (
	modelWarmup = 200
	// Plans use a moving average of the weights, which takes in this share of each update.
	averageShare = 0.05
	// leastBlur keeps the brink from being sharper than this share of a typical change.
	leastBlur = 0.05
)

func newModeller(config ModelConfig, setup Setup) (*modeller, error) {
	spec := setup.Spec
	m := &modeller{config: config, setup: setup, actions: policy.EncodeActions(&spec.Actions)}
	m.layout = transitions{len(spec.Observation), len(spec.Measurements), m.actions.Width, policy.OutputFailures + len(spec.Failures)}
	size := len(spec.Observation) + 1
	widest := nn.Shape{Inputs: size + m.actions.Width, Hidden: config.Hidden, Outputs: m.layout.outcomes + max(size, 2*policy.MaxMoves)}
	if err := checkSize("model.hidden", "the model and its batches", 12*float64(widest.Size())+4*float64(config.Batch+128)*units(widest)+3*float64(size*len(spec.Failures))); err != nil {
		return nil, err
	}
	const mostRows, mostFloats = 100_000, 1 << 24
	rows := max(min(mostRows, mostFloats/m.layout.width()), modelWarmup)
	m.steps, m.failures = replay.NewBuffer(rows, m.layout.width(), 0), replay.NewBuffer(rows/20, m.layout.width(), 0)
	m.Random, m.point, m.change = env.NewRandom(setup.Seed, "model"), make([]float32, size), make([]float32, size)
	return m, nil
}

// remember keeps a step, and returns a view of it.
func (m *modeller) remember(step *Step) transition {
	m.Latest, m.Current = m.steps.Add(), m.Current+1
	row := m.steps.Row(m.Latest)
	t := m.layout.view(row)
	t.set(step, m.actions)
	if len(step.To.Failures) > 0 {
		copy(m.failures.Row(m.failures.Add()), row)
	}
	return t
}

// observe remembers a step and learns.
func (m *modeller) observe(step *Step) (transition, error) {
	t := m.remember(step)
	switch {
	case m.world != nil:
		// An inherited world would forget all else if it were fitted to its first few steps.
		if m.measure(t); m.steps.Len() < modelWarmup {
			return t, nil
		}
	case m.steps.Len() < modelWarmup:
		return t, nil
	default:
		m.begin()
		for range modelWarmup {
			if err := m.update(); err != nil {
				return t, err
			}
		}
	}
	for range m.config.Updates {
		if err := m.update(); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (m *modeller) begin() {
	changes := make([][]float32, m.steps.Len())
	for i := range changes {
		changes[i] = m.layout.view(m.steps.Row(i)).change
	}
	dynamics := policy.Dynamics{Hidden: m.config.Hidden}
	dynamics.Moves, m.Stepwise = findMoves(changes)
	m.build(dynamics)
	m.setMargin(m.setup.Objective.Margin)
}

func (m *modeller) build(dynamics policy.Dynamics) {
	backend, batch := m.setup.Backend, m.config.Batch
	m.world = policy.NewWorld(backend, m.setup.Spec, dynamics)
	shape := m.world.Network.Shape()
	learning := nn.NewNetwork(backend, shape)
	learning.Randomize(env.NewRandom(m.setup.Seed, "model weights").Rand)
	m.trainer, m.average = nn.NewTrainer(learning, batch, nn.Optimizer{LearningRate: m.config.LearningRate}), nn.NewAverage(m.world.Network, learning, averageShare)
	m.inputs, m.gradient = stager{backend}.stage(batch, shape.Inputs), stager{backend}.stage(batch, shape.Outputs)
	m.outputs, m.batch = make([]float32, batch*shape.Outputs), make([]transition, batch)
}

// setMargin takes the measure of all remembered steps anew.
func (m *modeller) setMargin(margin int) {
	w, size := m.world, len(m.point)
	w.Margin, w.Unannounced = margin, make([]bool, len(m.setup.Spec.Failures))
	w.Units, w.Low, w.High = slices.Repeat([]float32{1}, size), slices.Repeat([]float32{env.MaxValue}, size), slices.Repeat([]float32{-env.MaxValue}, size)
	*w.Normalizer, m.Changes, m.Closest = *policy.NewNormalizer(size), make([]squares, size), env.MaxValue
	for i := range m.steps.Len() {
		m.measure(m.layout.view(m.steps.Row(i)))
	}
	w.Blur = w.Units[size-1]
}

// measure updates what the world knows besides its weights.
func (m *modeller) measure(t transition) {
	w, last := m.world, len(m.point)-1
	t.locate(m.point, m.change, w.Margin)
	w.Normalizer.Observe(m.point)
	w.Floor = -6 - 1.5*float32(math.Log1p(float64(m.failures.Len())))
	for i, value := range m.point {
		w.Low[i], w.High[i] = min(w.Low[i], value, value+m.change[i]), max(w.High[i], value, value+m.change[i])
		m.Changes[i].add(float64(m.change[i]), &w.Units[i])
	}
	if w.Stepwise() {
		w.Moves = withMove(w.Moves, t.change, m.Stepwise)
	}
	margin, failed := m.point[last]+m.change[last], false
	for kind, occurred := range t.outcome[policy.OutputFailures:] {
		failed = failed || occurred > 0
		w.Unannounced[kind] = w.Unannounced[kind] || occurred > 0 && margin > 1e-3*w.Units[last]
	}
	// A margin that counts whole steps is never between 0 and 1, so the brink lies half way.
	if margin > 1e-3*w.Units[last] && !failed {
		m.Closest = min(m.Closest, margin)
		w.Brink = m.Closest / 2
	}
}

func (m *modeller) parts() saved {
	return saved{m.world.Normalizer, savedTrainer{m.trainer}, savedNetwork{m.world.Network}}
}

func (m *modeller) Save(encoder *gob.Encoder) error {
	var dynamics policy.Dynamics
	if m.world != nil {
		dynamics = m.world.Dynamics
	}
	err := saved{&m.modellerState, m.steps, m.failures, &dynamics}.save(encoder)
	if err != nil || m.world == nil {
		return err
	}
	return m.parts().save(encoder)
}

func (m *modeller) Load(decoder *gob.Decoder) error {
	var dynamics policy.Dynamics
	err := saved{&m.modellerState, m.steps, m.failures, &dynamics}.load(decoder)
	if err != nil || len(dynamics.Units) == 0 {
		return err
	}
	if !slices.Equal(dynamics.Hidden, m.config.Hidden) {
		return fmt.Errorf("its model has the hidden layers %v, not %v", dynamics.Hidden, m.config.Hidden)
	}
	m.build(dynamics)
	return m.parts().load(decoder)
}
