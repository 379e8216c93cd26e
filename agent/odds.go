package agent

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/replay"
)

// prospect is what the rest of an episode holds: the worth of its best step, from 0 to 1, and its length.
type prospect struct{ Worth, Steps float64 }

// odds learn the prospect of a state. They predict its logarithms, as small chances must be
// told apart.
type odds struct {
	stager
	horizon int
	trainer *nn.Trainer
	pass    *nn.Pass
	// Most decisions are about starts, so those have a buffer of their own and half of each
	// batch. A row has a state's inputs and then its prospect.
	starts, others *replay.Buffer
	oddsState

	input, inputs, gradient staged
	outputs                 []float32
	batch                   [oddsBatch][]float32
}

type oddsState struct {
	Random     *env.Random
	Normalizer *policy.Normalizer
	Progress   Progress
	// Pending has the rows of each lane's steps whose future is not yet known.
	Pending [][]float32
	// Owed is the number of updates that are due.
	Owed float64
}

const oddsBatch, prospectSize = 64, 2

func newOdds(setup Setup) *odds {
	const mostRows, mostFloats = 20_000, 1 << 22
	// The last input is how far the episode has come.
	size := len(setup.Spec.Observation) + len(setup.Spec.Measurements) + 1
	network := nn.NewNetwork(setup.Backend, nn.Shape{Inputs: size, Hidden: []int{48, 48}, Outputs: prospectSize})
	network.Randomize(env.NewRandom(setup.Seed, "odds weights").Rand)
	rows := min(mostRows, mostFloats/size)
	o := &odds{
		stager: stager{setup.Backend}, horizon: horizonOf(setup.Spec),
		trainer: nn.NewTrainer(network, oddsBatch, nn.Optimizer{LearningRate: 2e-3}), pass: network.NewPass(1),
		starts: replay.NewBuffer(rows, size+prospectSize, 0), others: replay.NewBuffer(2*rows, size+prospectSize, 0),
		oddsState: oddsState{Random: env.NewRandom(setup.Seed, "odds"), Normalizer: policy.NewNormalizer(size), Pending: make([][]float32, setup.Lanes)},
		outputs:   make([]float32, oddsBatch*prospectSize),
	}
	o.input, o.inputs, o.gradient = o.stage(1, size), o.stage(oddsBatch, size), o.stage(oddsBatch, prospectSize)
	return o
}

// describe returns a state's inputs, not yet normalised. They are valid until the next call.
func (o *odds) describe(state *env.State) []float32 {
	row := o.input.host
	numeric.Convert(row, state.Observation)
	numeric.Convert(row[len(state.Observation):], state.Measurements)
	row[len(row)-1] = float32(math.Sqrt(float64(state.Elapsed)))
	return row
}

func (o *odds) of(state *env.State) prospect {
	o.Normalizer.Apply(o.input.host, o.describe(state))
	o.backend.Download(o.outputs[:prospectSize], o.pass.Forward(o.upload(&o.input)))
	return prospectOf(o.outputs)
}

func prospectOf(outputs []float32) prospect {
	const longest = 16
	return prospect{float64(policy.Sigmoid(outputs[0])), math.Exp(float64(min(max(outputs[1], -longest), longest)))}
}

// remember keeps a step and its worth until [odds.settle] tells what followed.
func (o *odds) remember(step *Step, worth float64) {
	pending := &o.Pending[step.Lane]
	*pending = append(append(*pending, o.describe(step.From)...), float32(min(worth, 1)), 1)
	if len(*pending) >= o.horizon*(o.input.Cols+prospectSize) && step.To.End == env.Running {
		o.settle(step.Lane, o.of(step.To))
	}
}

// settle takes the prospect after the lane's latest step.
func (o *odds) settle(lane int, ahead prospect) {
	size := o.input.Cols
	for rows := o.Pending[lane]; len(rows) > 0; rows = rows[:len(rows)-size-prospectSize] {
		row, buffer := rows[len(rows)-size-prospectSize:], o.others
		ahead = prospect{max(ahead.Worth, float64(row[size])), ahead.Steps + 1}
		if row[size], row[size+1] = float32(ahead.Worth), float32(ahead.Steps); row[size-1] == 0 {
			buffer = o.starts
		}
		copy(buffer.Row(buffer.Add()), row)
		o.Normalizer.Observe(row[:size])
		// Updates thin out from one in 8 steps to one in 64.
		o.Owed += 1 / min(8+float64(o.Progress.Updates)/500, 64)
	}
	o.drop(lane)
}

func (o *odds) drop(lane int) { o.Pending[lane] = o.Pending[lane][:0] }

// learn makes the updates that are due.
func (o *odds) learn() (err error) {
	for ; o.Owed >= 1 && err == nil; o.Owed-- {
		err = o.update()
	}
	return err
}

func (o *odds) update() error {
	for i := range o.batch {
		buffer := o.others
		if i%2 == 0 && o.starts.Len() > 0 || buffer.Len() == 0 {
			buffer = o.starts
		}
		o.batch[i] = buffer.Row(o.Random.IntN(buffer.Len()))
		o.Normalizer.Apply(o.inputs.row(i), o.batch[i])
	}
	o.backend.Download(o.outputs, o.trainer.Forward(o.upload(&o.inputs)))
	loss := 0.0
	for i, row := range o.batch {
		// Lengths are easy to learn, and must not crowd the chances out of the network.
		const lengthWeight = 0.05
		guess, truth := prospectOf(o.outputs[i*prospectSize:]), row[o.input.Cols:]
		miss, excess := guess.Worth-float64(truth[0]), max(1-float64(truth[1])/guess.Steps, -3)
		o.gradient.row(i)[0], o.gradient.row(i)[1] = flush(float32(miss)), float32(lengthWeight*excess)
		loss += miss * miss / oddsBatch
	}
	o.trainer.Backward(o.upload(&o.gradient))
	o.trainer.Step()
	return o.Progress.count(loss)
}

func (o *odds) forget() {
	o.starts.Clear()
	o.others.Clear()
	o.Owed, o.Progress = 0, Progress{}
	for lane := range o.Pending {
		o.drop(lane)
	}
}

func (o *odds) state() saved { return saved{&o.oddsState, savedTrainer{o.trainer}, o.starts, o.others} }
