package policy

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Table takes the action with the highest value in a table. Entries that were never
// set are 0. Its exported fields are all that it has learned.
type Table struct {
	// Rows holds the entries of each cell of observations.
	Rows map[string][]Entry
	// Bins is how many cells a bounded field with fractional values is cut into.
	Bins int
	// Menu lists the actions on offer, one after another, when they are real-valued.
	Menu []float64

	spec   *env.Spec
	cell   []byte
	values []float32
}

// Entry is the value of one action.
type Entry struct {
	Action int32
	Value  float32
}

// NewTable returns an empty table.
func NewTable(spec *env.Spec, bins int, menu []float64) *Table {
	actions := len(spec.Actions.Names)
	if !spec.Actions.Finite() {
		actions = len(menu) / len(spec.Actions.Box)
	}
	return &Table{Rows: map[string][]Entry{}, Bins: bins, Menu: menu, spec: spec, values: make([]float32, actions)}
}

// Spec implements [Policy].
func (t *Table) Spec() *env.Spec { return t.spec }

// Cell returns the key of a state's row, which is valid until the next call. Whole
// numbers stand for themselves, since they are usually counts or categories. Others
// are binned: evenly within bounds, and by their power of two without.
func (t *Table) Cell(state *env.State) []byte {
	t.cell = t.cell[:0]
	for i, value := range state.Observation {
		field := t.spec.Observation[i]
		switch width := (field.Max - field.Min) / float64(t.Bins); {
		case value == math.Trunc(value):
		case field.Bounded() && width > 0:
			value = field.Min + (math.Floor((value-field.Min)/width)+0.5)*width
		default:
			_, exponent := math.Frexp(value)
			value = math.Copysign(math.Ldexp(0.75, max(exponent, -6)), value)
		}
		// Adding zero turns −0 into 0.
		t.cell = binary.LittleEndian.AppendUint32(t.cell, math.Float32bits(float32(value)+0))
	}
	return t.cell
}

// Of returns the value of every action, valid until the next call.
func (t *Table) Of(state *env.State) []float32 {
	clear(t.values)
	for _, entry := range t.Rows[string(t.Cell(state))] {
		t.values[entry.Action] = entry.Value
	}
	return t.values
}

// Best returns the highest value among the legal actions.
func (t *Table) Best(state *env.State) float32 {
	values := t.Of(state)
	if action := best(values, state.Mask, nil); action >= 0 {
		return values[action]
	}
	return 0
}

// Act implements [Policy]. Index is set for real-valued actions too: it is their place on the menu.
func (t *Table) Act(state *env.State, random *rand.Rand, action *env.Action) {
	t.Choose(best(t.Of(state), state.Mask, random), action)
}

// Choose writes the action with the given index.
func (t *Table) Choose(index int, action *env.Action) {
	action.Index = index
	copy(action.Vector, t.Menu[index*len(action.Vector):])
}

func (t *Table) contents() contents {
	var cells, actions, values []float32
	for _, cell := range slices.Sorted(maps.Keys(t.Rows)) {
		for _, entry := range t.Rows[cell] {
			cells = append(cells, decodeFloats([]byte(cell))...)
			actions, values = append(actions, float32(entry.Action)), append(values, entry.Value)
		}
	}
	return contents{
		description: description{Kind: kindTable, Bins: t.Bins, Menu: t.Menu},
		tensors: map[string]tensor{
			tensorCells:   {shape: []int{len(values), len(t.spec.Observation)}, values: cells},
			tensorActions: vector(actions),
			tensorValues:  vector(values),
		},
	}
}

func (c *contents) table(spec *env.Spec) (Policy, error) {
	cells, actions, values := c.tensors[tensorCells].values, c.tensors[tensorActions].values, c.tensors[tensorValues].values
	table, width := NewTable(spec, c.Bins, c.Menu), len(spec.Observation)
	if len(table.values) == 0 || len(actions) != len(values) || len(cells) != len(values)*width {
		return nil, errMismatch
	}
	for i := 0; !spec.Actions.Finite() && i < len(table.values); i++ {
		if box := len(spec.Actions.Box); !spec.Actions.Has(env.Action{Vector: c.Menu[i*box:][:box]}) {
			return nil, errors.New("its menu has an action outside the system's bounds")
		}
	}
	for i, value := range values {
		cell, action := string(appendFloats(nil, cells[i*width:][:width])), int32(actions[i])
		if action < 0 || int(action) >= len(table.values) {
			return nil, errMismatch
		}
		table.Rows[cell] = append(table.Rows[cell], Entry{Action: action, Value: value})
	}
	return table, nil
}
