package compress

import (
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// coding writes inputs as numbers: the start fields that every case shows, then the action's
// coordinates or, if it has none, a 1 in its place among the actions that the suite holds.
type coding struct {
	spec   *env.Spec
	fields []startField
	held   []int
	// rows has the inputs, each column with mean 0 and variance 1 unless it is constant.
	rows         [][]float64
	mean, spread []float64
}

type startField struct {
	env.StartField
	whole bool
}

func newCoding(spec *env.Spec, inputs []input) *coding {
	c := &coding{spec: spec}
	for _, field := range spec.Start {
		known, whole := true, true
		for _, in := range inputs {
			value, ok := in.values[field.Name]
			known, whole = known && ok, whole && value == math.Trunc(value)
		}
		if known {
			c.fields = append(c.fields, startField{field, whole})
		}
	}
	if len(spec.Actions.Axes()) == 0 {
		for _, in := range inputs {
			c.held = append(c.held, in.state.Held.Index)
		}
		slices.Sort(c.held)
		c.held = slices.Compact(c.held)
	}
	for _, in := range inputs {
		var row []float64
		for _, field := range c.fields {
			row = append(row, in.values[field.Name])
		}
		c.rows = append(c.rows, append(row, c.action(in.state.Held)...))
	}
	c.mean, c.spread = standardise(c.rows)
	return c
}

func (c *coding) action(action env.Action) []float64 {
	if c.held == nil {
		return c.spec.Actions.Coordinates(action)
	}
	place := make([]float64, len(c.held))
	if i, ok := slices.BinarySearch(c.held, action.Index); ok {
		place[i] = 1
	}
	return place
}

func standardise(rows [][]float64) (mean, spread []float64) {
	mean, spread = make([]float64, len(rows[0])), make([]float64, len(rows[0]))
	for j := range mean {
		// Counting from the first value leaves a constant column exactly as it is.
		var sum, squares float64
		for _, row := range rows {
			offset := row[j] - rows[0][j]
			sum, squares = sum+offset, squares+offset*offset
		}
		n := float64(len(rows))
		mean[j], spread[j] = rows[0][j]+sum/n, math.Sqrt(max(0, squares/n-sum*sum/n/n))
		for _, row := range rows {
			if row[j] -= mean[j]; spread[j] > 0 {
				row[j] /= spread[j]
			}
		}
	}
	return mean, spread
}

// restore turns a row into the system's own units.
func (c *coding) restore(row []float64) []float64 {
	values := make([]float64, len(c.mean))
	for j := range values {
		values[j] = c.mean[j] + c.spread[j]*row[j]
	}
	return values
}

// legalAction is the one nearest to the action's part of restored values.
func (c *coding) legalAction(values []float64, state *env.State) (action env.Action) {
	wanted := values[len(c.fields):]
	for i, field := range c.spec.Actions.Box {
		action.Vector = append(action.Vector, min(max(wanted[i], field.Min), field.Max))
	}
	action.Index = distance.Nearest(len(state.Mask), func(i int) float64 {
		if !state.Mask[i] {
			return math.Inf(1)
		}
		return numeric.SquaredGap(wanted, c.action(env.Action{Index: i}))
	})
	return action
}

// nearest returns the input whose numbers are most like a row.
func (c *coding) nearest(row []float64) int {
	return distance.Nearest(len(c.rows), func(i int) float64 { return numeric.SquaredGap(c.rows[i], row) })
}
