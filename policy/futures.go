package policy

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
)

// RewardName stands for the reward among the measurements of a rewarded game.
const RewardName = "reward"

// Outlook says what a [Futures] policy foresees. At each offset it predicts how much
// each named measurement changes, and then how often each kind of failure occurs.
type Outlook struct {
	Offsets      []int    `json:"offsets"`
	Measurements []string `json:"measurements"`
	// Failures are the kinds that the game declared.
	Failures []string `json:"failures"`
}

// NewOutlook foresees the named measurements of a game, or all of them.
func NewOutlook(spec *env.Spec, offsets []int, measurements []string) (Outlook, error) {
	known := env.FieldNames(spec.Measurements)
	if spec.Rewarded && !slices.Contains(known, RewardName) {
		known = append(known, RewardName)
	}
	if len(measurements) == 0 {
		measurements = known
	}
	for i, name := range measurements {
		if !slices.Contains(known, name) {
			return Outlook{}, setting.Errorf(setting.Path("predict", i), "the system measures no %q; %s", name, setting.Suggest(name, known))
		}
	}
	return Outlook{Offsets: offsets, Measurements: measurements, Failures: spec.FailureNames()}, nil
}

// Channels is the number of predictions at one offset.
func (o Outlook) Channels() int { return len(o.Measurements) + len(o.Failures) }

// Size is the number of predictions for one action.
func (o Outlook) Size() int { return len(o.Offsets) * o.Channels() }

// Futures takes the action whose predicted future best meets a goal: direct future
// prediction (Dosovitskiy and Koltun, 2017). The goal can change at any time.
type Futures struct {
	*Predictor
	Outlook
	// Units holds what one unit of each output stands for: a typical change.
	Units []float32

	goal    Goal
	weights []float32
	regions []region
	scores  []float32

	costWeight float64
	candidate  env.Action
}

// NewFutures returns a policy with the default goal. The predictor must have
// outlook.Size() outputs.
func NewFutures(predictor *Predictor, outlook Outlook) *Futures {
	f := &Futures{
		Predictor: predictor, Outlook: outlook,
		Units: slices.Repeat([]float32{1}, outlook.Size()), scores: make([]float32, predictor.limit),
		candidate: env.NewActions(predictor.spec, 1)[0],
	}
	// The default goal names only what the outlook has.
	_ = f.SetGoal(nil)
	return f
}

// Act implements [Policy].
func (f *Futures) Act(state *env.State, random *rand.Rand, action *env.Action) {
	futures := f.predict(state, random)
	scores := f.scores[:len(futures)/f.Outputs]
	for candidate := range scores {
		var score float32
		for i, prediction := range futures[candidate*f.Outputs:][:f.Outputs] {
			score += f.weights[i] * prediction
		}
		if f.costWeight != 0 {
			if f.candidate.Index = candidate; f.Head == Features {
				f.candidates.Choose(candidate, &f.candidate)
			}
			score += float32(f.costWeight * f.spec.Actions.CostIn(state, f.candidate))
		}
		scores[candidate] = score
	}
	for i := range f.regions {
		f.regions[i].score(f, state, futures, scores)
	}
	f.choose(scores, state, random, action)
}

func (f *Futures) contents() contents {
	c := f.Predictor.contents(kindFutures)
	c.Outlook, c.Goal = &f.Outlook, f.goal
	c.tensors[tensorUnits] = vector(f.Units)
	return c
}

func (c *contents) futures(spec *env.Spec, backend nn.Backend) (Policy, error) {
	if c.Outlook == nil || c.Outlook.Size() == 0 || len(c.tensors[tensorUnits].values) != c.Outlook.Size() {
		return nil, errMismatch
	}
	predictor, err := c.predictor(spec, backend, c.Outlook.Size())
	if err != nil {
		return nil, err
	}
	futures := NewFutures(predictor, *c.Outlook)
	futures.Units = c.tensors[tensorUnits].values
	if err := futures.SetGoal(c.Goal); err != nil {
		// Not wrapped: the fault is the file's, not a setting's.
		return nil, errors.New("its goal is damaged: " + err.Error())
	}
	return futures, nil
}
