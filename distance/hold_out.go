package distance

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// HoldOut keeps a fifth of the combinations of some observation fields out of training,
// such as a fifth of all stairwells. The zero value keeps out nothing.
type HoldOut struct {
	Fields []int `json:"fields"`
	Seed   int64 `json:"seed"`
}

func heldOut[T float32 | float64](h HoldOut, observation []T) bool {
	hash := h.Seed
	for _, field := range h.Fields {
		// Adding zero makes one of −0 and +0.
		hash = env.EpisodeSeed(hash, env.Training, int64(math.Float32bits(float32(observation[field])+0)))
	}
	return len(h.Fields) > 0 && hash%5 == 0
}

// Has reports whether an observation is kept out.
func (h HoldOut) Has(observation []float64) bool { return heldOut(h, observation) }

// Meets reports whether any of the transitions is kept out.
func (h HoldOut) Meets(t *Transitions) bool { return len(h.usable(t)) < t.Len() }

// usable lists the steps that neither begin nor end in what is kept out.
func (h HoldOut) usable(t *Transitions) []int32 {
	steps := make([]int32, 0, t.Len())
	for i := range t.Len() {
		if observation, next, _ := t.at(i); !heldOut(h, observation) && !heldOut(h, next) {
			steps = append(steps, int32(i))
		}
	}
	return steps
}
