package shrink

import (
	"math"
	"regexp"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// order says what is simpler. Every accepted edit descends in it, so shrinking ends.
type order struct {
	spec *env.Spec
	// costs has those of the finite actions, unless they vary with the state.
	costs []float64
	// scales has one for each field of a box.
	scales []scale
}

var idle = regexp.MustCompile(`(?i)^(no.?op|none|(do.)?nothing|wait|idle|stay|pass|skip)$`)

func newOrder(spec *env.Spec) *order {
	o, actions := &order{spec: spec}, &spec.Actions
	for i, field := range actions.Box {
		o.scales = append(o.scales, newScale(field.Min, field.Max, actions.RestOf(i)))
	}
	switch {
	case !actions.Finite() || actions.Markov && len(actions.Costs) == 0:
	case len(actions.Costs) > 0 || len(actions.Probabilities) > 0:
		o.costs = actions.AllCosts()
	default:
		o.costs = slices.Repeat([]float64{1}, len(actions.Names))
		o.costs[max(slices.IndexFunc(actions.Names, idle.MatchString), 0)] = 0
		positions := env.Positions(actions.Names)
		for _, fault := range spec.Faults {
			o.costs[positions[fault.Action]] = 2
		}
	}
	return o
}

func (o *order) cost(state *env.State, action env.Action) float64 {
	if o.costs != nil {
		return o.costs[action.Index]
	}
	return o.spec.Actions.CostIn(state, action)
}

// complexity lists, weightiest first: the steps; the values away from rest, their digits, and
// how often they change; each step's cost; the start values, and their digits.
func (o *order) complexity(p plan, costs []float64) []float64 {
	var moved, digits, changes, startDigits int
	for step, action := range p.actions {
		for i, value := range action.Vector {
			if value != o.scales[i].rest {
				moved, digits = moved+1, digits+o.scales[i].digits(value)
			}
			if step > 0 && value != p.actions[step-1].Vector[i] {
				changes++
			}
		}
	}
	for _, field := range o.spec.Start {
		if value, set := p.start[field.Name]; set {
			startDigits += startScale(field).digits(value)
		}
	}
	return slices.Concat(
		[]float64{float64(len(p.actions)), float64(moved), float64(digits), float64(changes)},
		costs, []float64{float64(len(p.start)), float64(startDigits)})
}

// scale knows the round numbers of a range.
type scale struct {
	low, high, rest float64
	// exponent is that of the coarsest power of ten that fits into the range twice.
	exponent int
}

// mostDigits is where numbers stop being round.
const mostDigits = 7

func newScale(low, high, rest float64) scale {
	s := scale{low: low, high: high, rest: rest}
	if half := high/2 - low/2; half > 0 && half < env.MaxValue {
		s.exponent = int(math.Floor(math.Log10(half) + 1e-9))
	}
	return s
}

func startScale(field env.StartField) scale { return newScale(field.Min, field.Max, field.Min) }

// snap moves a value to a number with so many digits, by a function such as [math.Floor].
func (s scale) snap(value float64, digits int, whole func(float64) float64) float64 {
	// Dividing by an exact power of ten gives 0.3, where multiplying by 0.1 would not.
	if exponent := s.exponent - digits; exponent < 0 {
		value = whole(value*math.Pow10(-exponent)) / math.Pow10(-exponent)
	} else {
		value = whole(value/math.Pow10(exponent)) * math.Pow10(exponent)
	}
	// Adding zero turns -0 into 0.
	return min(max(value, s.low), s.high) + 0
}

// digits counts those that a value needs beyond the coarsest. Bounds and rest need none.
func (s scale) digits(value float64) (digits int) {
	for digits < mostDigits && value != s.low && value != s.high && value != s.rest && s.snap(value, digits, math.Round) != value {
		digits++
	}
	return digits
}

// rounder lists the neighbours of a value that have fewer digits, roundest first.
func (s scale) rounder(value float64) (values []float64) {
	inward, outward := math.Floor, math.Ceil
	if value < s.rest {
		inward, outward = outward, inward
	}
	for digits := range s.digits(value) {
		values = append(values, s.snap(value, digits, inward), s.snap(value, digits, outward))
	}
	return values
}

// calmer lists numbers as round as a value that lie between it and rest, the boldest move first.
func (s scale) calmer(value float64) (values []float64) {
	digits := s.digits(value)
	for move := math.Pow10(s.exponent - digits); digits < mostDigits && move < math.Abs(value-s.rest); move *= 2 {
		values = append(values, s.snap(value-math.Copysign(move, value-s.rest), digits, math.Round))
	}
	slices.Reverse(values)
	return values
}
