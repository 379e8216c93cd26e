package agent

import (
	"encoding/gob"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
	"github.com/gauntlet/gauntlet/replay"
)

// DFPConfig sets up a [DFP].
type DFPConfig struct {
	NetworkConfig   `yaml:",inline"`
	Offsets         []int       `yaml:"offsets" min:"1" max:"10000" help:"how many steps ahead to predict; by default spread over half an episode"`
	Predict         []string    `yaml:"predict" help:"the measurements to predict; by default all"`
	Goal            policy.Goal `yaml:"goal" help:"how a predicted future is scored; by default as the objective says"`
	RepeatTruncated bool        `yaml:"repeat_truncated" help:"take a truncated episode's last measurements to hold, instead of as unknown"`
}

// DefaultDFPConfig steers by the margin.
func DefaultDFPConfig() DFPConfig {
	return DFPConfig{NetworkConfig: NetworkConfig{
		Hidden: []int{256, 128, 64}, Head: "auto", Candidates: 64, LearningRate: 1e-3,
		Batch: 64, Buffer: 100_000, Warmup: 64, TrainEvery: 1, Updates: 1,
		Exploration: Exploration{From: 1, To: 0.05, Steps: 1500},
	}}
}

// Ignores implements [Selective]: a goal of the user's own stands in for the objective.
func (c DFPConfig) Ignores(key string, aim Aim) bool {
	if key == "novelty" {
		return len(c.Goal) > 0 && !slices.ContainsFunc(c.Goal, func(term policy.Term) bool { return term.Failure != "" })
	}
	return len(c.Goal) > 0 || key == "margin" && len(c.Predict) > 0 && !slices.Contains(c.Predict, aim.Margin)
}

// defaultOffsets doubles up to half the horizon.
func defaultOffsets(horizon int) []int {
	offsets := []int{1}
	for offset := 2; offset <= horizon/2; offset *= 2 {
		offsets = append(offsets, offset)
	}
	return offsets
}

// DFP is direct future prediction (Dosovitskiy and Koltun, 2017). It learns how the
// measurements will change after each action, which every step teaches, and not what
// actions are worth, which only rare failures do.
type DFP struct {
	*learner
	futures *policy.Futures
	goal    policy.Goal
	repeat  bool
	// measured locates each predicted measurement in a state; −1 is the reward.
	measured []int
	// spread sums the squares of each predicted change, to find its typical size.
	spread  []squares
	sums    []float32
	targets staged
}

type squares struct{ Sum, Count float64 }

// add keeps unit at the root mean square of the changes, once there has been any.
func (s *squares) add(change float64, unit *float32) {
	s.Sum, s.Count = s.Sum+change*change, s.Count+1
	if root := math.Sqrt(s.Sum / s.Count); root > 1/env.MaxValue {
		*unit = float32(root)
	}
}

// NewDFP returns a learner with random weights.
func NewDFP(config DFPConfig, setup Setup) (*DFP, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	spec, offsets := setup.Spec, config.Offsets
	if len(offsets) == 0 {
		offsets = defaultOffsets(horizonOf(spec))
	}
	for i := 1; i < len(offsets); i++ {
		if offsets[i] <= offsets[i-1] {
			return nil, setting.Errorf(fmt.Sprint("offsets.", i), "each offset must be larger than the one before")
		}
	}
	outlook, err := policy.NewOutlook(spec, offsets, config.Predict)
	if err != nil {
		return nil, err
	}
	head, err := config.head(&spec.Actions)
	if err != nil {
		return nil, err
	}
	l, err := newLearner(config.NetworkConfig, setup,
		policy.Layout{Head: head, Measured: true, Outputs: outlook.Size()},
		memory{windowSteps: slices.Max(offsets), windowExtra: outlook.Channels(), bufferExtra: outlook.Size()})
	if err != nil {
		return nil, err
	}
	d := &DFP{
		learner: l, futures: policy.NewFutures(l.predictor, outlook), repeat: config.RepeatTruncated,
		spread: make([]squares, outlook.Size()), sums: make([]float32, outlook.Channels()),
	}
	l.pack([]slot{{&d.targets, config.Batch, outlook.Size()}}, nil)
	for _, name := range outlook.Measurements {
		d.measured = append(d.measured, env.FieldIndex(spec.Measurements, name))
	}
	return d, d.SetGoal(config.Goal)
}

// SetGoal changes what the tester seeks from its next action on. Without a goal it
// follows the objective.
func (d *DFP) SetGoal(goal policy.Goal) error {
	if d.goal = goal; len(goal) == 0 {
		goal = d.futures.GoalFor(d.objective.Worth, d.objective.Margin, d.objective.Price)
	}
	return d.futures.SetGoal(goal)
}

// Adapt implements [Adapter]. Predictions hold under any objective, but remembered steps
// would go on teaching how the system used to be.
func (d *DFP) Adapt(relearned bool) error {
	if relearned {
		d.buffer.Clear()
	}
	return d.SetGoal(d.goal)
}

// Act implements [Agent].
func (d *DFP) Act(lane int, state *env.State, action *env.Action) {
	d.explorer.act(lane, state, d.futures, action)
}

// Observe implements [Agent].
func (d *DFP) Observe(step *Step) error {
	from, to := step.From, step.To
	if changes := d.remember(step); changes != nil {
		clear(changes)
		for channel, i := range d.measured {
			if i < 0 {
				changes[channel] = float32(to.Reward)
			} else {
				changes[channel] = float32(to.Measurements[i] - from.Measurements[i])
			}
		}
		for i, failure := range to.Failures {
			count := 1.0
			if !step.New[i] {
				count -= d.objective.NoveltyOr(0)
			}
			changes[len(d.measured)+failure.Kind] += float32(count)
		}
	}
	for window := &d.windows[step.Lane]; ripe(window, to); window.Pop() {
		d.storeFuture(window, to.End == env.Terminated || d.repeat)
	}
	return d.learn(d.update)
}

// storeFuture remembers the window's oldest step with the changes that followed it.
// Past the window's end nothing changes if the episode is settled; otherwise the
// future is unknown, which NaN marks.
func (d *DFP) storeFuture(window *replay.Window, settled bool) {
	_, future := d.store(window)
	clear(d.sums)
	summed := 0
	for i, offset := range d.futures.Offsets {
		for ; summed < min(offset, window.Len); summed++ {
			for channel, change := range window.Row(summed)[d.inputSize:] {
				d.sums[channel] += change
			}
		}
		for channel, sum := range d.sums {
			output := i*len(d.sums) + channel
			if future[output] = sum; summed < offset && !settled {
				future[output] = float32(math.NaN())
			} else if channel < len(d.measured) {
				d.spread[output].add(float64(sum), &d.futures.Units[output])
			}
		}
	}
}

// interrupt takes the lane's episode to have ended, with its future unknown.
func (d *DFP) interrupt(lane int) {
	for window := &d.windows[lane]; window.Len > 0; window.Pop() {
		d.storeFuture(window, false)
	}
	d.explorer.Left[lane] = 0
}

func (d *DFP) update() error {
	d.buffer.Sample(d.rows, d.explorer.Random.Rand)
	for i, index := range d.rows {
		targets, weights := d.targets.row(i), d.weights.row(i)
		for output, change := range d.buffer.Row(index)[d.inputSize:][:len(targets)] {
			targets[output], weights[output] = change/d.futures.Units[output], 1
			if math.IsNaN(float64(change)) {
				targets[output], weights[output] = 0, 0
			}
		}
	}
	d.send()
	return d.fit(d.targets.Matrix, nn.SquaredError)
}

// Policy implements [Agent].
func (d *DFP) Policy() policy.Policy { return d.futures }

func (d *DFP) state() saved { return append(d.learner.state(), &d.spread, &d.futures.Units) }

// Save implements [Agent].
func (d *DFP) Save(encoder *gob.Encoder) error { return d.state().save(encoder) }

// Load implements [Agent].
func (d *DFP) Load(decoder *gob.Decoder) error { return d.state().load(decoder) }
