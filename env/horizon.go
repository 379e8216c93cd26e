package env

import (
	"encoding/binary"
)

// WithHorizon truncates the game's episodes after the given number of steps.
func WithHorizon(game Game, steps int) Game {
	spec := *game.Spec()
	spec.Horizon = steps
	return &horizon{Game: game, spec: &spec, taken: make([]int, game.Lanes())}
}

type horizon struct {
	Game
	spec  *Spec
	taken []int
}

func (h *horizon) Spec() *Spec { return h.spec }

func (h *horizon) Reset(lanes []int, starts []Start, out []State) error {
	for _, lane := range lanes {
		h.taken[lane] = 0
	}
	return h.Game.Reset(lanes, starts, out)
}

func (h *horizon) Step(lanes []int, actions []Action, out []State) error {
	if err := h.Game.Step(lanes, actions, out); err != nil {
		return err
	}
	for _, lane := range lanes {
		h.taken[lane]++
		if h.taken[lane] >= h.spec.Horizon && out[lane].End == Running {
			out[lane].End = Truncated
		}
	}
	return nil
}

func (h *horizon) Snapshot(lane int) ([]byte, error) {
	inner, err := h.Game.Snapshot(lane)
	return append(binary.AppendUvarint(nil, uint64(h.taken[lane])), inner...), err
}

func (h *horizon) Restore(lane int, snapshot []byte) error {
	taken, size := binary.Uvarint(snapshot)
	if size <= 0 {
		return ErrBadSnapshot
	}
	h.taken[lane] = int(taken)
	return h.Game.Restore(lane, snapshot[size:])
}
