package influence

import (
	"context"
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

const (
	batch, learningRate = 128, 0.002
	// The learning rate falls along a cosine, in so many stages.
	stages = 20
	// mostPasses keeps the network from learning a short log by heart.
	mostPasses = 200
)

// DefaultUpdates suits the size of the logs.
func (l *Logs) DefaultUpdates() int {
	const most = 20_000
	return min(most, mostPasses*total(l.training)/batch)
}

func total(byKind [][]example) (count int) {
	for _, examples := range byKind {
		count += len(examples)
	}
	return count
}

// Learn lowers the mean absolute error on all but the held-out examples. The kinds share
// the hidden layers, and have an output each.
func Learn(ctx context.Context, logs *Logs, backend nn.Backend, updates int, seed int64) (*Function, error) {
	kinds, random := len(logs.Kinds), env.NewRandom(seed, "influence")
	network, normalizer := nn.NewNetwork(backend, nn.Shape{Inputs: inputs, Hidden: []int{256, 128, 64}, Outputs: kinds}), policy.NewNormalizer(inputs)
	network.Randomize(random.Rand)
	for _, examples := range logs.training {
		for i := range examples {
			normalizer.Observe(examples[i].weather[:])
		}
	}
	x, gradient := nn.NewMatrix(backend, batch, inputs), nn.NewMatrix(backend, batch, kinds)
	weather, predicted, signs := make([]float32, x.Size()), make([]float32, gradient.Size()), make([]float32, gradient.Size())
	var targets [batch]float32
	state := nn.NewTrainer(network, batch, nn.Optimizer{}).State()
	for stage := range stages {
		trainer := nn.NewTrainer(network, batch, nn.Optimizer{LearningRate: learningRate * (1 + math.Cos(math.Pi*float64(stage)/stages)) / 2})
		if err := trainer.Restore(state); err != nil {
			return nil, err
		}
		for update := state.Updates; update < updates*(stage+1)/stages; update++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for row := range batch {
				examples := logs.training[row%kinds]
				drawn := &examples[random.IntN(len(examples))]
				normalizer.Apply(weather[row*inputs:], drawn.weather[:])
				targets[row] = drawn.trust
			}
			backend.Upload(x, weather)
			backend.Download(predicted, trainer.Forward(x))
			for row, target := range targets {
				at := row*kinds + row%kinds
				signs[at] = float32(math.Copysign(1.0/batch, float64(predicted[at]-target)))
			}
			backend.Upload(gradient, signs)
			trainer.Backward(gradient)
			trainer.Step()
		}
		state = trainer.State()
	}
	f := newFunction(logs.Kinds)
	f.stored.Network, f.stored.Normalizer = network, normalizer
	f.prepare()
	return f, nil
}
