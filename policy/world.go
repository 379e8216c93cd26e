package policy

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
)

// MaxMoves is the most ways in which a stepwise [World] lets the observation change.
const MaxMoves = 16

// World is a learned model of a game. Its network takes a point (the observation and then
// the margin) and an action's features, and says what the step will bring.
type World struct {
	Dynamics
	Network    *nn.Network
	Normalizer *Normalizer
	// Actions encodes actions as the network takes them.
	Actions *Candidates

	spec *env.Spec
}

// Dynamics says how to read a [World]'s outputs. They are the logit that the episode ends
// without a failure, a logit for each kind of failure, and then the change of the point: in
// a stepwise world a logit for each move and the margin's change after each, and in a
// smooth one the mean change of each value.
type Dynamics struct {
	Hidden []int `json:"hidden"`
	// Margin is the position of a measurement, or −1.
	Margin int `json:"margin"`
	// Moves lists the changes of the observation seen so far, if the world is stepwise.
	Moves [][]float32 `json:"moves,omitempty"`
	// Units, Low and High give a typical change and the range seen, for each value of a point.
	Units []float32 `json:"units"`
	Low   []float32 `json:"low"`
	High  []float32 `json:"high"`
	// Brink is the predicted margin at which failing is as likely as not, and Blur the
	// usual error of that prediction.
	Brink float32 `json:"brink"`
	Blur  float32 `json:"blur"`
	// Floor is the lowest logit of failure to believe. Until it has seen some, a network
	// knows only that they are rare.
	Floor float32 `json:"floor"`
	// Unannounced marks the kinds of failure that have occurred at a margin above zero.
	Unannounced []bool `json:"unannounced"`
}

// Positions among a [World]'s outputs.
const (
	OutputEnd = iota
	OutputFailures
)

// NewWorld returns a model whose weights are all zero.
func NewWorld(backend nn.Backend, spec *env.Spec, dynamics Dynamics) *World {
	w := &World{Dynamics: dynamics, Actions: EncodeActions(&spec.Actions), spec: spec}
	w.Network, w.Normalizer = nn.NewNetwork(backend, w.shape()), NewNormalizer(w.PointSize())
	return w
}

func (w *World) shape() nn.Shape {
	shape := nn.Shape{Inputs: w.PointSize() + w.Actions.Width, Hidden: w.Hidden, Outputs: w.OutputChanges() + w.PointSize()}
	if w.Stepwise() {
		shape.Outputs = w.OutputChanges() + 2*MaxMoves
	}
	return shape
}

// Stepwise reports whether the observation changes in a few fixed ways.
func (d *Dynamics) Stepwise() bool { return len(d.Moves) > 0 }

// PointSize is the number of values in a point.
func (w *World) PointSize() int { return len(w.spec.Observation) + 1 }

// OutputChanges is the position of the first output that describes the point's change.
func (w *World) OutputChanges() int { return OutputFailures + len(w.spec.Failures) }

// Locate writes a state's point.
func (w *World) Locate(point []float32, state *env.State) {
	numeric.Convert(point, state.Observation)
	if point[len(point)-1] = 0; w.Margin >= 0 {
		point[len(point)-1] = float32(state.Measurements[w.Margin])
	}
}

// EncodeActions is [NewCandidates] as a [World] uses it.
func EncodeActions(actions *env.Actions) *Candidates { return NewCandidates(Described(actions)) }

// Described returns actions with features that tell them all apart. A few get one flag each
// besides their own features; many without features get arbitrary but fixed signs.
func Described(actions *env.Actions) *env.Actions {
	const few = 32
	count := len(actions.Names)
	if count == 0 || count > few && len(actions.Features) > 0 {
		return actions
	}
	described, signs := *actions, env.NewRandom(0, "action codes")
	described.Features = make([][]float64, count)
	for index := range count {
		code := make([]float64, min(count, few))
		if count <= few {
			code[index] = 1
		} else {
			for i := range code {
				code[i] = float64(signs.IntN(2))
			}
		}
		if len(actions.Features) > 0 {
			code = slices.Concat(actions.Features[index], code)
		}
		described.Features[index] = code
	}
	return &described
}

// exp is within 0.05% of eˣ, and several times faster than math.Exp. It saturates at e^±60.
func exp(x float32) float32 {
	if !(x > -60) {
		x = -60
	} else if x > 60 {
		x = 60
	}
	power := x*math.Log2E + 127
	whole := int32(power)
	part := power - float32(whole)
	return math.Float32frombits(uint32(whole)<<23) * (1 + part*(0.6951786+part*(0.2261697+part*0.0781404)))
}

// Sigmoid turns a logit into a probability.
func Sigmoid(logit float32) float32 { return 1 / (1 + exp(-logit)) }

// highestOf branches, as slices.Max pays for handling NaN.
func highestOf(logits []float32) float32 {
	highest := logits[0]
	for _, logit := range logits {
		if logit > highest {
			highest = logit
		}
	}
	return highest
}

// Softmax turns as many logits as there is room for into probabilities.
func Softmax(probabilities, logits []float32) {
	logits = logits[:len(probabilities)]
	highest, total := highestOf(logits), float32(0)
	for i, logit := range logits {
		probabilities[i] = exp(logit - highest)
		total += probabilities[i]
	}
	scale := 1 / total
	for i := range probabilities {
		probabilities[i] *= scale
	}
}
