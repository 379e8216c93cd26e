package agent

import (
	"cmp"
	"encoding/gob"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// CEMConfig sets up a [CEM].
type CEMConfig struct {
	Segments     int     `yaml:"segments" min:"1" max:"1000000" help:"the most parts of an episode, each with one action held throughout"`
	Population   int     `yaml:"population" min:"2" max:"1000000" help:"episodes in a generation"`
	Elite        float64 `yaml:"elite" above:"0" max:"1" help:"the share of a generation that the next is modelled on"`
	LearningRate float64 `yaml:"learning_rate" above:"0" max:"1" help:"how far the distribution moves towards the elite"`
	Noise        float64 `yaml:"noise" min:"0" max:"1" help:"the share of the first distribution that is mixed back in each generation"`
	MarginWeight float64 `yaml:"margin_weight" min:"0" max:"1e6" help:"the reward for lowering the margin by its usual spread; the riskiest failure pays 1"`
}

// DefaultCEMConfig suits budgets of hundreds of episodes.
func DefaultCEMConfig() CEMConfig {
	return CEMConfig{Segments: 10, Population: 12, Elite: 0.2, LearningRate: 0.6, Noise: 0.02, MarginWeight: 0.1}
}

// CEM is the cross-entropy method (Rubinstein, 1999) over sequences of actions. It draws a
// generation of sequences, and moves their distribution towards the best of them.
type CEM struct {
	judge
	config  CEMConfig
	actions *env.Actions
	// width is that of an action in a trace.
	width int
	// first is a segment's row of Model before anything is learned.
	first []float64
	mode  *policy.Sequence
	cemState

	// order and fitted are scratch space for a refit.
	order  []int
	fitted []float64
}

type cemState struct {
	Random      *env.Random
	Generations int64
	// Stride is the number of steps in a segment. It doubles whenever an episode outlasts
	// the segments, since a declared horizon may be far above the real length.
	Stride int
	// Model has a row for each segment: the chances of the finite actions, or the means and
	// then the variances of a box's fields, each of which runs from −1 to 1.
	Model []float64
	// Playing has a sample for each lane. The first Finished of Generation are complete.
	Playing, Generation []sample
	Finished            int
}

// sample has an action for each segment that its episode reached.
type sample struct {
	Trace   []float32
	Outcome outcome
}

// NewCEM returns a search that starts out playing at random.
func NewCEM(config CEMConfig, setup Setup) (*CEM, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	actions := &setup.Spec.Actions
	c := &CEM{judge: newJudge(setup, config.MarginWeight), config: config, actions: actions, width: policy.TraceWidth(actions), mode: policy.NewSequence(setup.Spec)}
	c.first = slices.Repeat([]float64{1 / float64(len(actions.Names))}, len(actions.Names))
	if !actions.Finite() {
		c.first = append(make([]float64, c.width), slices.Repeat([]float64{1}, c.width)...)
	}
	err := cmp.Or(
		checkSize("segments", "the distribution", 2*float64(config.Segments)*float64(len(c.first))),
		checkSize("population", "a generation", float64(config.Population+setup.Lanes)*float64(config.Segments)*float64(c.width)),
	)
	if err != nil {
		return nil, err
	}
	c.fitted, c.cemState = make([]float64, len(c.first)), cemState{
		Random: env.NewRandom(setup.Seed, "tester"), Stride: 1, Model: slices.Repeat(c.first, config.Segments),
		Playing: make([]sample, setup.Lanes), Generation: make([]sample, config.Population),
	}
	return c, nil
}

func (c *CEM) model(segment int) []float64 { return numeric.Row(c.Model, c.config.Segments, segment) }

// Act implements [Agent].
func (c *CEM) Act(lane int, state *env.State, action *env.Action) {
	playing := &c.Playing[lane]
	if state.Elapsed == 0 {
		playing.Trace, playing.Outcome = playing.Trace[:0], noOutcome
	}
	if state.Elapsed >= c.config.Segments*c.Stride {
		c.stretch()
	}
	if segment := state.Elapsed / c.Stride; len(playing.Trace) <= segment*c.width {
		playing.Trace = c.appendDrawn(playing.Trace, c.model(segment), state.Mask)
	}
	policy.Follow(playing.Trace[len(playing.Trace)-c.width:], c.actions, state, action)
}

func (c *CEM) appendDrawn(trace []float32, model []float64, mask []bool) []float32 {
	if c.actions.Finite() {
		return append(trace, float32(drawWeighted(model, mask, c.Random.Rand)))
	}
	for i, mean := range model[:c.width] {
		trace = append(trace, float32(mean+math.Sqrt(model[c.width+i])*c.Random.NormFloat64()))
	}
	return trace
}

// stretch joins the segments in pairs, each of which keeps what its first half had.
func (c *CEM) stretch() {
	c.Stride *= 2
	for segment := len(everyOther(c.Model, len(c.first))) / len(c.first); segment < c.config.Segments; segment++ {
		copy(c.model(segment), c.first)
	}
	for _, samples := range [...][]sample{c.Playing, c.Generation} {
		for i := range samples {
			samples[i].Trace = everyOther(samples[i].Trace, c.width)
		}
	}
}

// everyOther drops the odd rows of values, in place.
func everyOther[T any](values []T, width int) []T {
	kept := 0
	for first := 0; first < len(values); first += 2 * width {
		kept += copy(values[kept:], values[first:][:width])
	}
	return values[:kept]
}

// Observe implements [Agent].
func (c *CEM) Observe(step *Step) error {
	if step.To.End == env.Lost {
		return nil
	}
	// A new failure beats a repeated one, which still beats none.
	const novelty = 0.5
	playing := &c.Playing[step.Lane]
	playing.Outcome = playing.Outcome.then(c.outcomeOf(step, c.objective.NoveltyOr(novelty)))
	if step.To.End == env.Running {
		return nil
	}
	c.observe(playing.Outcome)
	*playing, c.Generation[c.Finished] = c.Generation[c.Finished], *playing
	if c.Finished++; c.Finished == len(c.Generation) {
		c.Finished, c.Generations = 0, c.Generations+1
		c.refit(c.elite())
	}
	return nil
}

// elite lists the best of the generation. A tie with the worst shows nothing.
func (c *CEM) elite() []int {
	score := func(i int) float64 { return c.score(c.Generation[i].Outcome) }
	c.order = c.order[:0]
	for i := range c.Generation {
		c.order = append(c.order, i)
	}
	slices.SortStableFunc(c.order, func(a, b int) int { return cmp.Compare(score(b), score(a)) })
	count := max(int(math.Round(c.config.Elite*float64(len(c.order)))), 1)
	for count > 0 && score(c.order[count-1]) == score(c.order[len(c.order)-1]) {
		count--
	}
	return c.order[:count]
}

func (c *CEM) refit(elite []int) {
	for segment := range c.config.Segments {
		model := c.model(segment)
		if reached := c.sum(elite, segment); reached > 0 {
			for i := range model {
				model[i] += c.config.LearningRate * (c.fitted[i]/float64(reached) - model[i])
			}
		}
		for i := range model {
			model[i] += c.config.Noise * (c.first[i] - model[i])
		}
	}
	if len(elite) > 0 {
		c.freeze()
	}
}

// sum adds up in fitted what the elite did in a segment, and counts those that reached it.
// Variances are taken about the old means, so that a distribution on the move stays wide.
func (c *CEM) sum(elite []int, segment int) (reached int) {
	clear(c.fitted)
	for _, index := range elite {
		trace := c.Generation[index].Trace
		if len(trace) <= segment*c.width {
			continue
		}
		reached++
		action := trace[segment*c.width:]
		if c.actions.Finite() {
			c.fitted[int(action[0])]++
		}
		for i := range c.actions.Box {
			offset := float64(action[i]) - c.model(segment)[i]
			c.fitted[i] += float64(action[i])
			c.fitted[c.width+i] += offset * offset
		}
	}
	return reached
}

// freeze makes the policy take the likeliest action of each segment.
func (c *CEM) freeze() {
	trace := c.mode.Trace[:0]
	for segment := range c.config.Segments {
		model := c.model(segment)
		if c.actions.Finite() {
			trace = append(trace, float32(slices.Index(model, slices.Max(model))))
		}
		for i := range c.actions.Box {
			trace = append(trace, float32(min(max(model[i], -1), 1)))
		}
		for range c.Stride - 1 {
			trace = append(trace, trace[len(trace)-c.width:]...)
		}
	}
	c.mode.Trace = trace
}

// Adapt implements [Adapter]. The unfinished generation was scored by another rule.
func (c *CEM) Adapt(bool) error {
	c.Finished = 0
	c.forget()
	return nil
}

// Policy implements [Agent].
func (c *CEM) Policy() policy.Policy { return c.mode }

// Progress implements [Agent]. An update is a generation.
func (c *CEM) Progress() Progress { return Progress{Updates: c.Generations} }

func (c *CEM) state() saved { return saved{&c.cemState, c.margins, &c.mode.Trace} }

// Save implements [Agent].
func (c *CEM) Save(encoder *gob.Encoder) error { return c.state().save(encoder) }

// Load implements [Agent].
func (c *CEM) Load(decoder *gob.Decoder) error { return c.state().load(decoder) }
