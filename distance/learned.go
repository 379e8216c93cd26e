package distance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

const format, formatVersion = "gauntlet-distance", 1

// The methods of learning.
const (
	// Futures predicts for each state what the system does at each later step.
	Futures = "futures"
	// Pairs regresses the distance of two states directly, as the thesis does.
	Pairs = "pairs"
)

// About describes a learned distance.
type About struct {
	Method   string    `json:"method"`
	Discount float64   `json:"discount"`
	Spec     *env.Spec `json:"spec"`
	HoldOut  HoldOut   `json:"hold_out"`
	// Transitions and Updates count those of all its training.
	Transitions int `json:"transitions"`
	Updates     int `json:"updates"`
}

// Learned is a distance that a network computes from a state's Observation and Held. It is for
// one goroutine, except that under [Futures] several may call Between.
type Learned struct {
	About
	method
	alphabet
	stored policy.Bare
	// width is the size of an encoded state.
	width int
}

// method is the part of a learned distance in which [Futures] and [Pairs] differ.
type method interface {
	shape() nn.Shape
	// profiles takes encoded states, one after another.
	profiles(encoded []float32) []Profile
	Between(a, b Profile) float64
	// newLesson returns a function that leaves the gradient of a fresh batch in the trainer.
	newLesson(l *lesson) func()
}

// maxWidth bounds a network's inputs, and its outputs.
const maxWidth = 20_000

func (l *Learned) prepare() error {
	if err := Check(l.Spec, l.Discount); err != nil {
		return err
	}
	actions := &l.Spec.Actions
	l.alphabet, l.width = alphabetOf(l.Spec), len(l.Spec.Observation)+len(actions.Box)+len(actions.Names)
	if len(actions.Features) > 0 {
		l.width = len(l.Spec.Observation) + len(actions.Features[0])
	}
	switch l.Method {
	case Futures:
		l.method = newFutures(l)
	case Pairs:
		l.method = &pairs{Learned: l}
	default:
		return fmt.Errorf("%q is no method of learning; choose from %s, %s", l.Method, Futures, Pairs)
	}
	if shape := l.shape(); max(shape.Inputs, shape.Outputs) > maxWidth {
		return fmt.Errorf("the network would have %d inputs and %d outputs; the limit is %d of each", shape.Inputs, shape.Outputs, maxWidth)
	}
	if slices.ContainsFunc(l.HoldOut.Fields, func(field int) bool { return field < 0 || field >= len(l.Spec.Observation) }) {
		return errors.New("a held-out field is not in the observation")
	}
	return nil
}

// describe writes an observation and an action as numbers: the action's vector, its
// features, or else a 1 in its place.
func (l *Learned) describe(dst, observation []float32, index int, vector []float32) {
	dst = dst[copy(dst, observation):l.width]
	switch actions := &l.Spec.Actions; {
	case !actions.Finite():
		copy(dst, vector)
	case len(actions.Features) > 0:
		numeric.Convert(dst, actions.Features[index])
	default:
		clear(dst)
		dst[index] = 1
	}
}

func (l *Learned) encode(dst, observation []float32, index int, vector []float32) {
	l.describe(dst, observation, index, vector)
	scaler := policy.Normalizer{Shift: l.stored.Normalizer.Shift[:l.width], Scale: l.stored.Normalizer.Scale}
	scaler.Apply(dst, dst)
}

// Profiles implements [Measure].
func (l *Learned) Profiles(states []State) ([]Profile, error) {
	encoded := make([]float32, len(states)*l.width)
	for i := range states {
		if err := states[i].check(l.Spec); err != nil {
			return nil, err
		}
		l.encodeState(encoded[i*l.width:], &states[i])
	}
	return l.profiles(encoded), nil
}

func (l *Learned) encodeState(dst []float32, state *State) {
	observation, vector := dst[:len(state.Observation)], dst[len(state.Observation):]
	numeric.Convert(observation, state.Observation)
	numeric.Convert(vector, state.Held.Vector)
	l.encode(dst, observation, state.Held.Index, vector)
}

// Euclidean is the baseline that ignores behaviour: the distance between the network's inputs.
func (l *Learned) Euclidean(a, b *State) float64 {
	both, squares := make([]float32, 2*l.width), 0.0
	l.encodeState(both, a)
	l.encodeState(both[l.width:], b)
	for i, value := range both[l.width:] {
		squares += float64(value-both[i]) * float64(value-both[i])
	}
	return math.Sqrt(squares)
}

// Marshal returns the distance as a safetensors file.
func (l *Learned) Marshal() ([]byte, error) { return l.stored.Marshal() }

func newLearned(about About) *Learned {
	l := &Learned{About: about}
	l.stored = policy.Bare{Format: format, Version: formatVersion, About: &l.About}
	return l
}

// Unmarshal reads what Marshal wrote. Whether it suits a game is for [Fits] to say.
func Unmarshal(file []byte, backend nn.Backend) (*Learned, error) {
	l := newLearned(About{Spec: &env.Spec{}})
	if _, err := l.stored.Unmarshal(file, backend); err != nil {
		return nil, err
	}
	if l.Spec == nil || l.Spec.Validate() != nil {
		return nil, errors.New("it describes no system")
	}
	if err := l.prepare(); err != nil {
		return nil, err
	}
	if has, needs := l.stored.Network.Shape(), l.shape(); has.Inputs != needs.Inputs || has.Outputs != needs.Outputs {
		return nil, errors.New("its network does not match its system")
	}
	return l, nil
}
