package agent

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// coverage counts how often each trait of a state has been seen: each label, each action of the
// system and each range of each observation field. Rarely, two share a count.
type coverage []uint32

const coverageBits = 17

func newCoverage() coverage { return make(coverage, 1<<coverageBits) }

// add counts a state. It reports whether any trait is new, and how rare they are in all.
func (c coverage) add(spec *env.Spec, state *env.State) (grew bool, rarity float64) {
	mark := func(what int, which uint64) {
		count := &c[(uint64(what)<<32^which)*0x9e3779b97f4a7c15>>(64-coverageBits)]
		*count = min(*count+1, math.MaxInt32)
		grew, rarity = grew || *count == 1, rarity+1/float64(*count)
	}
	mark(0, uint64(state.SystemAction+1))
	for _, label := range state.Labels {
		mark(1, uint64(label))
	}
	for i, value := range state.Observation {
		mark(2+i, rangeOf(value, spec.Observation[i]))
	}
	return grew, rarity
}

// rangeOf cuts a field evenly within its bounds, and by halves of a power of two without.
func rangeOf(value float64, field env.Field) uint64 {
	if field.Bounded() && field.Min <= value && value < field.Max {
		const parts = 32
		return uint64(parts * (value - field.Min) / (field.Max - field.Min))
	}
	const negligible, signExponentAndOneBit = 1.0 / 64, 13
	return math.Float64bits(math.Copysign(max(math.Abs(value), negligible), value)) >> (64 - signExponentAndOneBit)
}
