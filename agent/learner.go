package agent

import (
	"cmp"
	"fmt"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/replay"
)

// learner is what deep Q and future prediction share: a predictor, fitted to targets
// on batches of remembered steps. Each remembered row starts with a state and an
// action; the algorithm owns the rest.
type learner struct {
	stager
	config     NetworkConfig
	objective  *Objective
	predictor  *policy.Predictor
	trainer    *nn.Trainer
	explorer   *explorer
	buffer     *replay.Buffer
	windows    []replay.Window
	candidates *policy.Candidates
	progress   Progress

	// A row's state ends at stateSize and its action at inputSize.
	stateSize, inputSize int

	// rows are the buffer rows of the present batch.
	rows []int
	// An update uploads sent, downloads received, and makes no other transfer.
	sent, received           staged
	inputs, actions, weights staged
	loss, predictions        staged
	gradient, everyGradient  nn.Matrix
}

// memory gives the sizes of what an algorithm keeps after each state and action.
type memory struct {
	// A window holds up to windowSteps steps of an episode, windowExtra numbers each.
	windowSteps, windowExtra int
	bufferExtra, maskSize    int
}

func newLearner(config NetworkConfig, setup Setup, layout policy.Layout, memory memory) (*learner, error) {
	spec := setup.Spec
	layout.Hidden, layout.Samples = config.Hidden, config.Candidates
	l := &learner{config: config, objective: setup.objective(), stager: stager{setup.Backend}, explorer: newExplorer(config.Exploration, setup)}
	l.stateSize, l.inputSize = layout.StateSize(spec), layout.StateSize(spec)+1
	if layout.Head == policy.Features {
		l.candidates = policy.NewCandidates(&spec.Actions)
		l.inputSize = l.stateSize + l.candidates.Width
	}
	shape, width := layout.Shape(spec), l.inputSize+memory.bufferExtra
	err := cmp.Or(
		checkSize("hidden", "the network and its optimiser", 6*float64(shape.Size())),
		checkSize("batch", "a batch", 4*float64(config.Batch)*units(shape)),
		checkSize("buffer", "the remembered steps", float64(config.Buffer)*float64(width+memory.maskSize/32)),
		checkSize("buffer", "the steps awaiting their future", float64(setup.Lanes*memory.windowSteps)*float64(l.inputSize+memory.windowExtra)),
	)
	if err != nil {
		return nil, err
	}

	l.predictor = policy.NewPredictor(l.backend, spec, layout)
	l.predictor.Network.Randomize(env.NewRandom(setup.Seed, "weights").Rand)
	l.trainer = nn.NewTrainer(l.predictor.Network, config.Batch, nn.Optimizer{LearningRate: config.LearningRate, MaxGradientNorm: config.MaxGradientNorm})
	l.buffer = replay.NewBuffer(config.Buffer, width, memory.maskSize)
	l.windows = replay.NewWindows(setup.Lanes, memory.windowSteps, l.inputSize+memory.windowExtra)

	l.rows = make([]int, config.Batch)
	l.gradient, l.everyGradient = nn.NewMatrix(l.backend, config.Batch, layout.Outputs), nn.NewMatrix(l.backend, config.Batch, shape.Outputs)
	return l, nil
}

// pack stages the learner's matrices together with those that its algorithm sends and receives.
func (l *learner) pack(sent, received []slot) {
	batch, outputs := l.config.Batch, l.predictor.Outputs
	l.sent = l.parcel(append(sent, slot{&l.inputs, batch, l.predictor.Network.Shape().Inputs}, slot{&l.actions, batch, 1}, slot{&l.weights, batch, outputs})...)
	l.received = l.parcel(append(received, slot{&l.loss, 1, 1})...)
	if l.predictions.Buffer == nil {
		l.predictions.Matrix = nn.NewMatrix(l.backend, batch, outputs)
	}
	for i := range l.weights.host {
		l.weights.host[i] = 1
	}
}

// Preview implements [Previewer].
func (l *learner) Preview(states []env.State) { l.predictor.Preview(states) }

// remember puts a step in the lane's window and returns the rest of its row to fill.
// A lost step empties the window instead, and returns nil.
func (l *learner) remember(step *Step) []float32 {
	l.explorer.observe(step.Lane, step.To)
	if step.To.End == env.Lost {
		l.windows[step.Lane].Clear()
		return nil
	}
	row := l.windows[step.Lane].Push()
	l.predictor.Flatten(row, step.From)
	l.predictor.Normalizer.Observe(row[:l.stateSize])
	if l.candidates != nil {
		l.candidates.Encode(row[l.stateSize:], step.Action)
	} else {
		row[l.stateSize] = float32(step.Action.Index)
	}
	return row[l.inputSize:]
}

// ripe reports whether all that will be known of the oldest step's future is known.
func ripe(window *replay.Window, latest *env.State) bool {
	return window.Full() || latest.End != env.Running && window.Len > 0
}

// store copies the window's oldest state and action to a new buffer row, and returns
// that row's index and the rest of it to fill.
func (l *learner) store(window *replay.Window) (index int, rest []float32) {
	index = l.buffer.Add()
	copy(l.buffer.Row(index), window.Row(0)[:l.inputSize])
	return index, l.buffer.Row(index)[l.inputSize:]
}

// learn makes a round of updates if one is due.
func (l *learner) learn(update func() error) error {
	if steps := l.explorer.Taken; steps <= l.config.Warmup || steps%l.config.TrainEvery != 0 || l.buffer.Len() == 0 {
		return nil
	}
	for range l.config.Updates {
		if err := update(); err != nil {
			return err
		}
	}
	return nil
}

// send uploads the batch's states and actions, with all that the algorithm has staged.
func (l *learner) send() {
	for i, index := range l.rows {
		row, input := l.buffer.Row(index), l.inputs.row(i)
		l.predictor.Normalizer.Apply(input, row)
		if l.candidates != nil {
			copy(input[l.stateSize:], row[l.stateSize:])
		} else {
			l.actions.host[i] = row[l.stateSize]
		}
	}
	l.upload(&l.sent)
}

// fit moves the predictions for the batch that was sent towards targets, by one step of Adam.
func (l *learner) fit(targets nn.Matrix, loss nn.Loss) error {
	outputs, gradient := l.trainer.Forward(l.inputs.Matrix), l.gradient
	if l.candidates != nil {
		l.backend.Copy(l.predictions.Matrix, outputs)
	} else {
		l.backend.Gather(l.predictions.Matrix, outputs, l.actions.Matrix)
	}
	l.backend.Loss(l.loss.Matrix, l.gradient, l.predictions.Matrix, targets, l.weights.Matrix, loss)
	if l.candidates == nil {
		gradient = l.everyGradient
		l.backend.Scatter(gradient, l.gradient, l.actions.Matrix)
	}
	l.trainer.Backward(gradient)
	l.trainer.Step()

	l.download(&l.received)
	return l.progress.count(float64(l.loss.host[0]))
}

// count takes in the loss of one update, and notices divergence.
func (p *Progress) count(loss float64) error {
	p.Updates++
	p.TotalLoss += loss
	// Targets are of order 1, so no healthy loss comes near this.
	const hopeless = 1e9
	if healthy := loss < hopeless; !healthy {
		return fmt.Errorf("%w: the loss reached %.3g at update %d; try a lower learning_rate", ErrDiverged, loss, p.Updates)
	}
	return nil
}

// Progress implements [Agent].
func (l *learner) Progress() Progress {
	l.progress.Epsilon = l.explorer.epsilon()
	return l.progress
}

func (l *learner) state() saved {
	return saved{&l.explorer.explorerState, &l.progress, l.predictor.Normalizer, &l.windows, savedTrainer{l.trainer}, l.buffer}
}
