package transfer

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// point has a state's and an action's numbers as shares of their ranges, so that rooms of
// different sizes can be compared.
type point struct {
	state  []float64
	action place
}

// place is where an action lies. One without coordinates is known by its name.
type place struct {
	shares []float64
	name   string
}

// scale turns one game's numbers into shares.
type scale struct {
	spec         *env.Spec
	fields, axes []env.Field
}

func newScale(spec *env.Spec) scale {
	return scale{spec, slices.Concat(spec.Observation, spec.Measurements), spec.Actions.Axes()}
}

func share(field env.Field, value float64) float64 {
	if !field.Bounded() || field.Min == field.Max {
		return value
	}
	return (value - field.Min) / (field.Max - field.Min)
}

func shares(fields []env.Field, values []float64) []float64 {
	out := make([]float64, len(values))
	for i, value := range values {
		out[i] = share(fields[i], value)
	}
	return out
}

func (s scale) state(state *env.State) []float64 {
	return shares(s.fields, slices.Concat(state.Observation, state.Measurements))
}

func (s scale) action(action env.Action) place {
	if len(s.axes) == 0 {
		return place{name: s.spec.Actions.Names[action.Index]}
	}
	return place{shares: shares(s.axes, s.spec.Actions.Coordinates(action))}
}

// metric is a squared Euclidean distance with a weight for each number.
type metric struct{ state, action []float64 }

// metricOf weighs a number by how well the cases agree on it. So one that marks their
// failure, such as a margin near zero, counts for most.
func metricOf(intents []*intent) metric {
	const leastSpread = 0.02
	weights := func(of func(*intent) []float64) []float64 {
		out, n := make([]float64, len(of(intents[0]))), float64(len(intents))
		for i := range out {
			var sum, squares float64
			for _, in := range intents {
				sum, squares = sum+of(in)[i], squares+of(in)[i]*of(in)[i]
			}
			out[i] = 1 / math.Max(squares/n-sum*sum/n/n, leastSpread*leastSpread)
		}
		return out
	}
	return metric{
		weights(func(in *intent) []float64 { return in.point.state }),
		weights(func(in *intent) []float64 { return in.point.action.shares }),
	}
}

// squared takes nil for equal weights.
func squared(a, b, weights []float64) (total float64) {
	for i := range a {
		term := (a[i] - b[i]) * (a[i] - b[i])
		if weights != nil {
			term *= weights[i]
		}
		total += term
	}
	return total
}

func (m metric) betweenActions(a, b place) float64 {
	if a.name != b.name {
		return 1
	}
	return squared(a.shares, b.shares, m.action)
}

func (m metric) between(a, b point) float64 {
	return squared(a.state, b.state, m.state) + m.betweenActions(a.action, b.action)
}
