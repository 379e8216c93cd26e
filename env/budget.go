package env

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// BudgetField is the observation field that [WithBudget] adds after the system's own.
const BudgetField = "budget_left"

// WithBudget keeps the costs of each episode's actions within limit. It masks a finite
// action that costs too much, and ends the episode if that leaves none. It moves a
// real-valued one towards rest, in place, so that the caller sees what was carried out.
func WithBudget(game Game, limit float64) (Game, error) {
	spec := *game.Spec()
	if err := spec.Actions.NeedCosts("budget"); err != nil {
		return nil, err
	}
	if FieldIndex(spec.Observation, BudgetField) >= 0 {
		return nil, setting.Errorf("budget", "adds the observation field %q, which the system already has", BudgetField)
	}
	spec.Budgeted, spec.Observation = true, append(slices.Clip(spec.Observation), Field{Name: BudgetField, Max: limit})
	b, costs := &budget{Game: game, spec: &spec, limit: limit, slack: limit * 1e-9, left: make([]float64, game.Lanes())}, spec.Actions.AllCosts()
	if spec.Actions.Finite() && slices.Min(costs) > limit+b.slack {
		return nil, setting.Errorf("budget", "is less than the cheapest action, which costs %.6g", slices.Min(costs))
	}
	for range game.Lanes() {
		if b.costs = append(b.costs, costs); spec.Actions.costsVary() {
			costs = slices.Clone(costs)
		}
	}
	return b, nil
}

// WithoutBudget returns the spec as cases know it, less the field that [WithBudget] added.
func (s *Spec) WithoutBudget() *Spec {
	if s == nil || !s.Budgeted {
		return s
	}
	own := *s
	own.Budgeted, own.Observation = false, s.Observation[:max(len(s.Observation)-1, 0)]
	return &own
}

type budget struct {
	Game
	spec *Spec
	// slack forgives rounding, so that ten costs of 0.1 fit within 1.
	limit, slack float64
	left         []float64
	// costs has those of each lane's next actions. Lanes share them unless they vary.
	costs [][]float64
}

func (b *budget) Spec() *Spec { return b.spec }

func (b *budget) Reset(lanes []int, starts []Start, out []State) error {
	for _, lane := range lanes {
		b.left[lane] = b.limit
	}
	if err := b.around(lanes, out, func() error { return b.Game.Reset(lanes, starts, out) }); err != nil {
		return err
	}
	for _, lane := range lanes {
		if out[lane].End == Running && !b.afford(lane, &out[lane]) {
			return errors.New("the budget pays for none of the actions that are legal at the start")
		}
	}
	return nil
}

func (b *budget) Step(lanes []int, actions []Action, out []State) error {
	for _, lane := range lanes {
		cost := b.cost(lane, actions[lane])
		if cost > b.left[lane]+b.slack && b.spec.Actions.Finite() {
			return errors.New("the action costs more than the budget has left")
		} else if cost > b.left[lane]+b.slack {
			b.soften(actions[lane].Vector, b.left[lane]/cost)
		}
		if b.left[lane] -= b.cost(lane, actions[lane]); b.left[lane] <= b.slack {
			b.left[lane] = 0
		}
	}
	if err := b.around(lanes, out, func() error { return b.Game.Step(lanes, actions, out) }); err != nil {
		return err
	}
	for _, lane := range lanes {
		if out[lane].End == Running && !b.afford(lane, &out[lane]) {
			out[lane].End = Terminated
		}
	}
	return nil
}

// around hides the added field from the system while it moves.
func (b *budget) around(lanes []int, out []State, move func() error) error {
	own := len(b.spec.Observation) - 1
	for _, lane := range lanes {
		out[lane].Observation = slices.Grow(out[lane].Observation[:0], own+1)[:own]
	}
	err := move()
	for _, lane := range lanes {
		out[lane].Observation = append(out[lane].Observation, b.left[lane])
	}
	return err
}

func (b *budget) cost(lane int, action Action) float64 {
	if b.spec.Actions.Finite() {
		return b.costs[lane][action.Index]
	}
	return b.spec.Actions.Cost(action)
}

func (b *budget) soften(vector []float64, share float64) {
	for i, field := range b.spec.Actions.Box {
		rest := b.spec.Actions.RestOf(i)
		vector[i] = min(max(rest+share*(vector[i]-rest), field.Min), field.Max)
	}
}

// afford masks what costs too much, and reports whether any action remains.
func (b *budget) afford(lane int, state *State) bool {
	if varying, highest := b.varying(lane), state.highestProbability(); len(varying) == len(state.Probabilities) {
		for i, probability := range state.Probabilities {
			varying[i] = surprise(probability, highest)
		}
	}
	mask := state.Mask
	for i, cost := range b.costs[lane] {
		mask[i] = mask[i] && cost <= b.left[lane]+b.slack
	}
	return len(mask) == 0 || slices.Contains(mask, true)
}

// varying returns the lane's costs if they depend on its state.
func (b *budget) varying(lane int) []float64 {
	if b.spec.Actions.costsVary() {
		return b.costs[lane]
	}
	return nil
}

func (b *budget) Snapshot(lane int) ([]byte, error) {
	own, ownErr := binary.Append(nil, binary.LittleEndian, append([]float64{b.left[lane]}, b.varying(lane)...))
	inner, err := b.Game.Snapshot(lane)
	return append(own, inner...), cmp.Or(err, ownErr)
}

func (b *budget) Restore(lane int, snapshot []byte) error {
	own := make([]float64, 1+len(b.varying(lane)))
	size, err := binary.Decode(snapshot, binary.LittleEndian, own)
	if err != nil {
		return ErrBadSnapshot
	}
	b.left[lane] = own[0]
	copy(b.varying(lane), own[1:])
	return b.Game.Restore(lane, snapshot[size:])
}
