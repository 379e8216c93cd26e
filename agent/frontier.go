package agent

import (
	"cmp"
	"encoding/gob"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// FrontierConfig sets up a [Frontier].
type FrontierConfig struct {
	Patience int `yaml:"patience" min:"1" max:"1000000" help:"the steps without a new label, failure or record after which an episode is abandoned"`
}

// DefaultFrontierConfig needs no tuning.
func DefaultFrontierConfig() FrontierConfig { return FrontierConfig{Patience: 20} }

// Ignores implements [Selective].
func (FrontierConfig) Ignores(string, Aim) bool { return true }

// Frontier seeks coverage. No reward leads to a label that was never seen, but rules fire at
// thresholds, so it drives each measurement lower and higher than it has been: it returns
// to the state that holds a record and plays on from there.
type Frontier struct {
	config    FrontierConfig
	spec      *env.Spec
	objective *Objective
	best      *policy.Sequence
	// width is that of an action in a trace.
	width int
	frontierState
}

type frontierState struct {
	Random  *env.Random
	Covered []bool
	// Fronts has two for each measurement, the low one first.
	Fronts []front
	// Lead is how many more steps fresh starts have had than fronts.
	Lead int
	// Gain is the most that a step has earned; the policy leads to that step.
	Gain  float64
	Lanes []push
}

// front is the way to a record.
type front struct {
	// Record is the lowest value reached, after negating those of a high front.
	Record   float64
	Start    env.Start
	Trace    []float32
	Bookmark int
	// Barren counts the episodes that have set out from the record.
	Barren int
}

const freshStart = -1

// push is a lane's episode.
type push struct {
	// Front is what it set out from, or freshStart.
	Front   int
	Uniform bool
	Start   env.Start
	// Trace has the actions so far or, if it is longer, the way back to the record.
	Trace []float32
	// The episode is abandoned after Due steps, unless something new postpones that, and after Last in any case.
	Due, Last int
}

// NewFrontier returns a tester that holds no record yet.
func NewFrontier(config FrontierConfig, setup Setup) (*Frontier, error) {
	f := &Frontier{
		config: config, spec: setup.Spec, objective: setup.objective(), best: policy.NewSequence(setup.Spec),
		width:         policy.TraceWidth(&setup.Spec.Actions),
		frontierState: frontierState{Random: env.NewRandom(setup.Seed, "tester"), Lanes: make([]push, setup.Lanes)},
	}
	return f, cmp.Or(setting.Check(config), f.Adapt(true))
}

// choose gives fresh starts half of the steps, and most of the rest to the fronts that still move.
func (f *Frontier) choose() (chosen int) {
	const mostBarren = 4
	chosen, total := freshStart, 0.0
	for i := 0; i < len(f.Fronts) && f.Lead > 0; i++ {
		front, field := &f.Fronts[i], f.spec.Measurements[i/2]
		// A record that leads nowhere would keep out the lesser ones that do.
		if front.Barren >= mostBarren {
			front.forget()
		}
		if bound := [...]float64{field.Min, -field.Max}[i%2]; len(front.Trace) == 0 || front.Record <= bound {
			continue
		}
		if replaces(math.Exp2(-float64(front.Barren)), &total, f.Random) {
			chosen = i
		}
	}
	return chosen
}

func (f *front) forget() { *f = front{Record: math.Inf(1), Trace: f.Trace[:0]} }

// Open implements [Director].
func (f *Frontier) Open(lane int, opening *Opening) {
	const stints = 5
	p := &f.Lanes[lane]
	// Uniform actions soon reach unusual states, and as soon wreck them.
	p.Front, p.Trace = f.choose(), p.Trace[:0]
	if p.Uniform = p.Front == freshStart && f.Random.IntN(2) == 0; p.Front != freshStart {
		from := &f.Fronts[p.Front]
		opening.Start, opening.Restore, p.Trace = from.Start, from.Bookmark, append(p.Trace, from.Trace...)
		from.Barren++
	}
	known := len(p.Trace) / f.width
	p.Start, p.Due, p.Last = opening.Start, known+f.config.Patience, known+stints*f.config.Patience
	if opening.Restore == 0 {
		// Going as far again pays for repeating the way back.
		p.Last += known
	}
}

// Direct implements [Director]. It notes the records that the state sets.
func (f *Frontier) Direct(lane int, state *env.State) (direction Direction) {
	p := &f.Lanes[lane]
	for i := 0; i < len(f.Fronts) && state.Elapsed > 0; i++ {
		front, value := &f.Fronts[i], state.Measurements[i/2]*[...]float64{1, -1}[i%2]
		if value >= front.Record {
			continue
		}
		if front.forget(); f.spec.Snapshots && direction.Bookmark == 0 {
			direction.Bookmark = f.unusedBookmark()
		}
		front.Record, front.Start, front.Bookmark = value, p.Start, direction.Bookmark
		front.Trace = append(front.Trace, p.Trace[:state.Elapsed*f.width]...)
		if p.Front == i || p.Front == freshStart {
			p.Due = max(p.Due, state.Elapsed+f.config.Patience)
		}
	}
	direction.Abandon = state.Elapsed >= min(p.Due, p.Last)
	return direction
}

func (f *Frontier) unusedBookmark() int {
	number := 1
	for slices.ContainsFunc(f.Fronts, func(f front) bool { return f.Bookmark == number }) {
		number++
	}
	return number
}

// Act implements [Agent].
func (f *Frontier) Act(lane int, state *env.State, action *env.Action) {
	switch p, actions := &f.Lanes[lane], &f.spec.Actions; {
	case len(p.Trace) > state.Elapsed*f.width:
		policy.Follow(p.Trace, actions, state, action)
	case p.Uniform:
		actions.Sample(state.Mask, f.Random.Rand, action)
	default:
		actions.SampleNominal(state, f.Random.Rand, action)
	}
}

// Observe implements [Agent].
func (f *Frontier) Observe(step *Step) error {
	if step.To.End == env.Lost {
		return nil
	}
	p, played := &f.Lanes[step.Lane], step.To.Elapsed*f.width
	if len(p.Trace) < played {
		p.Trace = policy.AppendAction(p.Trace, &f.spec.Actions, step.Action)
	}
	if gain := f.objective.Gain(step, 0); gain > f.Gain {
		f.Gain, f.best.Trace = gain, append(f.best.Trace[:0], p.Trace[:played]...)
	}
	isNew := slices.Contains(step.New, true)
	for _, label := range step.To.Labels {
		isNew, f.Covered[label] = isNew || !f.Covered[label], true
	}
	if isNew {
		p.Due = max(p.Due, step.To.Elapsed+f.config.Patience)
	}
	if p.Front == freshStart {
		f.Lead++
	} else {
		f.Lead--
	}
	return nil
}

// Adapt implements [Adapter]: the search begins again.
func (f *Frontier) Adapt(bool) error {
	f.Covered, f.Fronts, f.Lead, f.Gain = make([]bool, len(f.spec.Labels)), make([]front, 2*len(f.spec.Measurements)), 0, 0
	for i := range f.Fronts {
		f.Fronts[i].forget()
	}
	return nil
}

// Policy implements [Agent]. It is the way to the riskiest failure so far.
func (f *Frontier) Policy() policy.Policy { return f.best }

// Progress implements [Agent].
func (f *Frontier) Progress() Progress { return Progress{} }

// Save implements [Agent].
func (f *Frontier) Save(encoder *gob.Encoder) error {
	return saved{&f.frontierState, &f.best.Trace}.save(encoder)
}

// Load implements [Agent].
func (f *Frontier) Load(decoder *gob.Decoder) error {
	f.frontierState = frontierState{}
	return saved{&f.frontierState, &f.best.Trace}.load(decoder)
}
