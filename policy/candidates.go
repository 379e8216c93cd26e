package policy

import (
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Candidates lists actions for a network to score, each as features from −1 to 1: the
// legal actions when they are finite, sampled ones otherwise.
type Candidates struct {
	// Width is the number of features of one action.
	Width int
	// Features has a row for each action of the latest Draw.
	Features []float32

	actions *env.Actions
	table   []float32
	indices []int
}

// NewCandidates returns an empty list. Finite actions must have features.
func NewCandidates(actions *env.Actions) *Candidates {
	if !actions.Finite() {
		return &Candidates{actions: actions, Width: len(actions.Box)}
	}
	width := len(actions.Features[0])
	c := &Candidates{actions: actions, Width: width, table: make([]float32, len(actions.Features)*width)}
	column := make([]float64, len(actions.Features))
	for feature := range width {
		for action, features := range actions.Features {
			column[action] = features[feature]
		}
		bounds := env.Field{Min: slices.Min(column), Max: slices.Max(column)}
		for action, value := range column {
			c.table[action*width+feature] = toUnit(value, bounds)
		}
	}
	return c
}

func toUnit(value float64, bounds env.Field) float32 {
	if bounds.Min == bounds.Max {
		return 0
	}
	return float32(2*(value-bounds.Min)/(bounds.Max-bounds.Min) - 1)
}

func fromUnit(unit float32, bounds env.Field) float64 {
	share := (float64(unit) + 1) / 2
	return min(max((1-share)*bounds.Min+share*bounds.Max, bounds.Min), bounds.Max)
}

// Len is the number of actions listed.
func (c *Candidates) Len() int { return len(c.Features) / c.Width }

// Draw lists at most limit actions: a sample of them, if more are legal.
func (c *Candidates) Draw(mask []bool, limit int, random *rand.Rand) {
	c.Features, c.indices = c.Features[:0], c.indices[:0]
	if !c.actions.Finite() {
		for range limit * c.Width {
			c.Features = append(c.Features, boldUnit(random))
		}
		return
	}
	for index, legal := range mask {
		if legal {
			c.indices = append(c.indices, index)
		}
	}
	if len(c.indices) > limit {
		for i := range limit {
			j := i + random.IntN(len(c.indices)-i)
			c.indices[i], c.indices[j] = c.indices[j], c.indices[i]
		}
		c.indices = c.indices[:limit]
	}
	for _, index := range c.indices {
		c.Features = append(c.Features, c.Of(index)...)
	}
}

// Choose writes the listed action at a position.
func (c *Candidates) Choose(position int, action *env.Action) {
	if c.actions.Finite() {
		action.Index = c.indices[position]
	}
	for i, field := range c.actions.Box {
		action.Vector[i] = fromUnit(c.Features[position*c.Width+i], field)
	}
}

// Of views the features of a finite action.
func (c *Candidates) Of(index int) []float32 { return c.table[index*c.Width:][:c.Width] }

// Encode writes the features of any action.
func (c *Candidates) Encode(dst []float32, action env.Action) {
	if c.actions.Finite() {
		copy(dst, c.Of(action.Index))
	}
	for i, field := range c.actions.Box {
		dst[i] = toUnit(action.Vector[i], field)
	}
}
