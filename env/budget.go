package env

import (
	"encoding/binary"
	"errors"
	"math"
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
	b := &budget{Game: game, spec: &spec, limit: limit, slack: limit * 1e-9, costs: spec.Actions.AllCosts(), left: make([]float64, game.Lanes())}
	if spec.Actions.Finite() && slices.Min(b.costs) > limit+b.slack {
		return nil, setting.Errorf("budget", "is less than the cheapest action, which costs %.6g", slices.Min(b.costs))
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
	costs, left  []float64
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
		if out[lane].End == Running && !b.afford(lane, out[lane].Mask) {
			return errors.New("the budget pays for none of the actions that are legal at the start")
		}
	}
	return nil
}

func (b *budget) Step(lanes []int, actions []Action, out []State) error {
	for _, lane := range lanes {
		cost := b.cost(actions[lane])
		if cost > b.left[lane]+b.slack && b.spec.Actions.Finite() {
			return errors.New("the action costs more than the budget has left")
		} else if cost > b.left[lane]+b.slack {
			b.soften(actions[lane].Vector, b.left[lane]/cost)
		}
		if b.left[lane] -= b.cost(actions[lane]); b.left[lane] <= b.slack {
			b.left[lane] = 0
		}
	}
	if err := b.around(lanes, out, func() error { return b.Game.Step(lanes, actions, out) }); err != nil {
		return err
	}
	for _, lane := range lanes {
		if out[lane].End == Running && !b.afford(lane, out[lane].Mask) {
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

func (b *budget) cost(action Action) float64 {
	if b.spec.Actions.Finite() {
		return b.costs[action.Index]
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
func (b *budget) afford(lane int, mask []bool) bool {
	for i, cost := range b.costs {
		mask[i] = mask[i] && cost <= b.left[lane]+b.slack
	}
	return len(mask) == 0 || slices.Contains(mask, true)
}

func (b *budget) Snapshot(lane int) ([]byte, error) {
	inner, err := b.Game.Snapshot(lane)
	return append(binary.LittleEndian.AppendUint64(nil, math.Float64bits(b.left[lane])), inner...), err
}

func (b *budget) Restore(lane int, snapshot []byte) error {
	size, err := binary.Decode(snapshot, binary.LittleEndian, &b.left[lane])
	if err != nil {
		return errors.New("the snapshot is damaged")
	}
	return b.Game.Restore(lane, snapshot[size:])
}
