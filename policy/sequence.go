package policy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Sequence takes fixed actions in order, whatever it sees: what a search over traces
// leaves behind. Past its end it repeats its last action, and where an action is illegal it
// takes the next legal one. An empty sequence plays at random.
type Sequence struct {
	// Trace has an index for each step, or a vector.
	Trace []float32
	spec  *env.Spec
}

// NewSequence returns an empty sequence.
func NewSequence(spec *env.Spec) *Sequence { return &Sequence{spec: spec} }

// Spec implements [Policy].
func (s *Sequence) Spec() *env.Spec { return s.spec }

// TraceWidth is how many numbers one action takes in a trace.
func TraceWidth(actions *env.Actions) int { return max(len(actions.Box), 1) }

// AppendAction adds an action to a trace. A real value is kept as its share of its range.
func AppendAction(trace []float32, actions *env.Actions, action env.Action) []float32 {
	if actions.Finite() {
		return append(trace, float32(action.Index))
	}
	for i, field := range actions.Box {
		trace = append(trace, toUnit(action.Vector[i], field))
	}
	return trace
}

// Follow writes the action that a trace has for a state, as a [Sequence] does.
func Follow(trace []float32, actions *env.Actions, state *env.State, action *env.Action) {
	width := TraceWidth(actions)
	values := trace[min(state.Elapsed*width, len(trace)-width):]
	for i, field := range actions.Box {
		action.Vector[i] = fromUnit(values[i], field)
	}
	if actions.Finite() {
		for action.Index = int(values[0]); !state.Mask[action.Index]; {
			action.Index = (action.Index + 1) % len(state.Mask)
		}
	}
}

// Act implements [Policy].
func (s *Sequence) Act(state *env.State, random *rand.Rand, action *env.Action) {
	switch {
	case len(s.Trace) > 0:
		Follow(s.Trace, &s.spec.Actions, state, action)
	case random == nil:
		action.Index = slices.Index(state.Mask, true)
	default:
		s.spec.Actions.Sample(state.Mask, random, action)
	}
}

func (s *Sequence) contents() contents {
	width := TraceWidth(&s.spec.Actions)
	return contents{
		description: description{Kind: kindSequence},
		tensors:     map[string]tensor{tensorActions: {shape: []int{len(s.Trace) / width, width}, values: s.Trace}},
	}
}

func (c *contents) sequence(spec *env.Spec) (Policy, error) {
	trace, actions := c.tensors[tensorActions].values, &spec.Actions
	for _, value := range trace {
		if known := value >= 0 && value < float32(len(actions.Names)); actions.Finite() && !known || math.IsNaN(float64(value)) {
			return nil, errMismatch
		}
	}
	if len(trace)%TraceWidth(actions) != 0 {
		return nil, errMismatch
	}
	return &Sequence{Trace: trace, spec: spec}, nil
}
