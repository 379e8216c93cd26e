package env

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// WithBinnedSignatures replaces each failure's signature by the bins that the named
// observation fields or measurements lie in. Widths gives each field's bin width.
func WithBinnedSignatures(game Game, widths map[string]float64) (Game, error) {
	spec := game.Spec()
	fields := slices.Concat(spec.Observation, spec.Measurements)
	wrapper := &binned{Game: game}
	for _, name := range slices.Sorted(maps.Keys(widths)) {
		index := FieldIndex(fields, name)
		if index < 0 {
			return nil, setting.Errorf("signature."+name, "the system has no such field; %s", setting.Suggest(name, FieldNames(fields)))
		}
		if widths[name] <= 0 {
			return nil, setting.Errorf("signature."+name, "must be above 0")
		}
		wrapper.bins = append(wrapper.bins, bin{name: name, index: index, width: widths[name]})
	}
	return wrapper, nil
}

type bin struct {
	name string
	// index counts through the observation and on into the measurements.
	index int
	width float64
}

type binned struct {
	Game
	bins []bin
}

func (b *binned) Step(lanes []int, actions []Action, out []State) error {
	if err := b.Game.Step(lanes, actions, out); err != nil {
		return err
	}
	for _, lane := range lanes {
		state := &out[lane]
		for i := range state.Failures {
			state.Failures[i].Signature = b.signature(state)
		}
	}
	return nil
}

func (b *binned) signature(state *State) string {
	// Without this nudge 0.3/0.1 would round down into the bin below.
	const nudge = 1e-9
	values := slices.Concat(state.Observation, state.Measurements)
	parts := make([]string, len(b.bins))
	for i, bin := range b.bins {
		number := math.Floor(values[bin.index]/bin.width + nudge)
		parts[i] = fmt.Sprintf("%s in [%.12g, %.12g)", bin.name, number*bin.width, (number+1)*bin.width)
	}
	return strings.Join(parts, ", ")
}
