package covering

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/internal/sheet"
)

const (
	formatVersion = 1
	// By default there are fewer candidates where all of them would cost more than about effort.
	usualCandidates = 50
	effort          = 200_000_000
	// MaxCandidates bounds [Options.Candidates].
	MaxCandidates = 1000
)

// Options says how to build an array.
type Options struct {
	Strength int
	// Candidates is how many rows each one is the best of. If zero, it follows the model's size.
	Candidates int
	Seed       uint64
}

// Array is a covering array.
type Array struct {
	FormatVersion int `json:"format_version"`
	Strength      int `json:"strength"`
	Count         int `json:"count"`
	// Tuples counts the valid ones, all of which are covered, and Excluded those that no valid row has.
	Tuples     int              `json:"tuples"`
	Excluded   int              `json:"excluded_tuples"`
	Notes      []string         `json:"notes"`
	Parameters []string         `json:"parameters"`
	Rows       []map[string]any `json:"rows"`
}

// Cover builds an array. The same model and options give the same one.
func (m *Model) Cover(ctx context.Context, options Options) (*Array, error) {
	t, sizes := options.Strength, m.sizes()
	if most := min(MaxStrength, len(sizes)); t < 1 || t > most {
		return nil, fmt.Errorf("%s: the strength must be from 1 to %d: at most %d, and at most the number of parameters", m.source, most, MaxStrength)
	}
	if options.Candidates > MaxCandidates {
		return nil, fmt.Errorf("the limit of candidates is %d", MaxCandidates)
	}
	groups, tuples, err := newGroups(sizes, t)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.source, err)
	}
	if options.Candidates == 0 {
		options.Candidates = min(usualCandidates, effort/(tuples*t*t)+1)
	}
	b := &builder{solver: newSolver(sizes, m.rules), random: rand.New(rand.NewPCG(options.Seed, 0)), groups: groups, valid: make([]int, len(sizes))}
	if !b.complete(slices.Repeat([]int{unset}, len(sizes)), b.valid) && !b.exhausted() {
		return nil, fmt.Errorf("%s: no row satisfies all the constraints", m.source)
	}
	rows, err := b.build(ctx, options.Candidates)
	if err != nil {
		return nil, err
	}
	if b.exhausted() {
		return nil, fmt.Errorf("%s: the constraints are too hard: the search for one valid row stopped at its limit of %d guesses", m.source, mostGuesses)
	}
	array := &Array{
		FormatVersion: formatVersion, Strength: t, Count: len(rows), Tuples: b.covered, Excluded: b.excluded,
		Notes: append([]string{}, m.notes...), Parameters: m.names(),
	}
	m.fill(array, rows)
	return array, nil
}

func (m *Model) fill(array *Array, rows [][]int) {
	for range rows {
		array.Rows = append(array.Rows, map[string]any{})
	}
	for i, p := range m.parameters {
		used := make([]bool, len(p.values))
		for r, row := range rows {
			value := p.values[row[i]]
			if _, fraction := value.(float64); fraction {
				value = json.RawMessage(p.texts[row[i]])
			}
			array.Rows[r][p.name], used[row[i]] = value, true
		}
		for value, text := range p.texts {
			if !used[value] {
				array.Notes = append(array.Notes, fmt.Sprintf("The constraints never let %s be %q.", p.name, text))
			}
		}
	}
}

// WriteCSV writes the rows under a header. No text becomes a formula in a spreadsheet.
func (a *Array) WriteCSV(w io.Writer) error {
	var table sheet.Sheet
	for _, name := range a.Parameters {
		table.Header = append(table.Header, sheet.Inert(name))
	}
	for _, row := range a.Rows {
		cells := make([]string, len(a.Parameters))
		for i, name := range a.Parameters {
			switch value := row[name].(type) {
			case string:
				cells[i] = sheet.Inert(value)
			case json.RawMessage:
				cells[i] = string(value)
			default:
				cells[i] = fmt.Sprint(value)
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table.WriteCSV(w)
}

// WriteJSON writes the whole array.
func (a *Array) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}
