package distance

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

const (
	batch, learningRate = 64, 0.005
	// The target network is renewed after so many updates.
	targetEvery = 10
)

// MostUpdates is the longest training that is chosen unasked.
const MostUpdates = 12_000

// ErrNothingToLearn means that no usable step was given.
var ErrNothingToLearn = errors.New("there is no step to learn from")

// Training says how long to train. Zero updates means a number that suits the transitions.
type Training struct {
	Updates int
	Seed    int64
}

// New returns an untrained distance, whose inputs are scaled to suit the transitions.
func New(t *Transitions, method string, discount float64, holdOut HoldOut, backend nn.Backend, seed int64) (*Learned, error) {
	l := newLearned(About{Method: method, Discount: discount, Spec: t.spec, HoldOut: holdOut})
	if err := l.prepare(); err != nil {
		return nil, err
	}
	l.stored.Network, l.stored.Normalizer = nn.NewNetwork(backend, l.shape()), policy.NewNormalizer(l.shape().Inputs)
	l.stored.Network.Randomize(env.NewRandom(seed, "distance weights").Rand)
	state, scaler := make([]float32, l.width), policy.NewNormalizer(l.width)
	for _, i := range holdOut.usable(t) {
		observation, _, vector := t.at(int(i))
		l.describe(state, observation, int(t.step(int(i)).action), vector)
		scaler.Observe(state)
	}
	copy(l.stored.Normalizer.Shift, scaler.Shift)
	copy(l.stored.Normalizer.Scale, scaler.Scale)
	return l, nil
}

// lesson is what a method needs to train.
type lesson struct {
	*Transitions
	usable  []int32
	random  *env.Random
	trainer *nn.Trainer
	target  *nn.Pass
}

// draw encodes a random step's state, and the next one. The tester may have changed its
// action since, but the distance holds it, so both get the same.
func (l *Learned) draw(from *lesson, state, next []float32) transition {
	i := int(from.usable[from.random.IntN(len(from.usable))])
	step := from.step(i)
	before, after, vector := from.at(i)
	l.encode(state, before, int(step.action), vector)
	l.encode(next, after, int(step.action), vector)
	return step
}

// Train learns from the transitions that are not held out. A distance that was trained before
// is fine-tuned, at a quarter of the learning rate.
func (l *Learned) Train(ctx context.Context, t *Transitions, training Training) error {
	const fewestUpdates, passes = 500, 20
	if err := Fits(l.Spec, t.spec); err != nil {
		return err
	}
	network, usable := l.stored.Network, l.HoldOut.usable(t)
	if len(usable) == 0 {
		return ErrNothingToLearn
	}
	updates, rate := cmp.Or(training.Updates, min(MostUpdates, max(fewestUpdates, passes*len(usable)/batch))), learningRate
	if l.Updates > 0 {
		rate /= 4
	}
	target, trainer := nn.NewNetwork(network.Backend(), network.Shape()), nn.NewTrainer(network, batch, nn.Optimizer{})
	teach := l.newLesson(&lesson{t, usable, env.NewRandom(training.Seed, "distance batches"), trainer, target.NewPass(batch)})
	for update := range updates {
		if update%targetEvery == 0 {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			target.CopyFrom(network)
		}
		teach()
		trainer.SetLearningRate(rate * (1 - float64(update)/float64(updates)))
		trainer.Step()
	}
	if slices.ContainsFunc(network.Parameters(), func(p float32) bool { return math.IsNaN(float64(p - p)) }) {
		return errors.New("learning diverged")
	}
	l.Transitions, l.Updates = l.Transitions+len(usable), l.Updates+updates
	return nil
}
