package mutation

import (
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/internal/sheet"
)

// Summary is all that scoring a suite shows.
type Summary struct {
	Score
	Mutants     int   `json:"mutants"`
	FirstOrder  Order `json:"first_order"`
	SecondOrder Order `json:"second_order"`
	Interactions
	// Kills counts the pairs of a case and a mutant that it kills, by severity from 1.
	Kills [Needless]int `json:"kills_by_severity"`
	// Singles has a line for each first-order mutant.
	Singles []Fate      `json:"first_order_mutants"`
	Against *Comparison `json:"against,omitempty"`
}

// Order counts the mutants of one order.
type Order struct {
	Mutants int `json:"mutants"`
	Killed  int `json:"killed"`
}

// Fate is what a suite does to one mutant.
type Fate struct {
	Name string `json:"name"`
	// Cases counts those that kill it, and Severity is their highest.
	Cases    int `json:"cases"`
	Severity int `json:"severity"`
	// Case is the one that kills it soonest, at Step.
	Case string `json:"case,omitempty"`
	Step int    `json:"step,omitempty"`
}

// Comparison says how many of the mutants that another suite kills are killed too.
type Comparison struct {
	Killable int `json:"killable"`
	Killed   int `json:"killed"`
}

// Summarize scores all sequences as one suite.
func (m *Matrix) Summarize() *Summary {
	all := m.All()
	tally := m.Tally(all)
	s := &Summary{Score: tally.Score, Mutants: len(m.Mutants), Interactions: m.Interactions(all)}
	for _, kill := range m.Kills {
		if kill != 0 {
			s.Kills[kill.Severity()-1]++
		}
	}
	for mutant, name := range m.Mutants[:m.FirstOrder] {
		fate := Fate{Name: name, Severity: tally.Severity(mutant)}
		for i, sequence := range m.Sequences {
			if step := m.Row(i)[mutant].Step(); step > 0 {
				if fate.Cases++; fate.Step == 0 || step < fate.Step {
					fate.Case, fate.Step = sequence, step
				}
			}
		}
		s.Singles = append(s.Singles, fate)
		s.FirstOrder.Killed += min(fate.Cases, 1)
	}
	s.FirstOrder.Mutants = m.FirstOrder
	s.SecondOrder = Order{len(m.Mutants) - m.FirstOrder, s.Killed - s.FirstOrder.Killed}
	return s
}

// Compare measures one suite of picks against another.
func (m *Matrix) Compare(picks, against []Pick) *Comparison {
	ours, theirs, result := m.Tally(picks), m.Tally(against), &Comparison{}
	for mutant := range m.Mutants {
		if theirs.Severity(mutant) > 0 {
			result.Killable++
			result.Killed += min(ours.Severity(mutant), 1)
		}
	}
	return result
}

// Head views the first sequences.
func (m *Matrix) Head(sequences int) *Matrix {
	head := *m
	head.Sequences, head.Steps, head.Kills = m.Sequences[:sequences], m.Steps[:sequences], m.Kills[:sequences*len(m.Mutants)]
	return &head
}

// Sheet has a row for each sequence: its name, its steps, and a value for each mutant.
func (m *Matrix) Sheet(value func(Kill) int) sheet.Stream {
	return sheet.Stream{Header: slices.Concat([]string{"case", "steps"}, m.Mutants), Rows: func(yield func([]string) bool) {
		var row []string
		for i, name := range m.Sequences {
			row = append(row[:0], name, strconv.Itoa(m.Steps[i]))
			for _, kill := range m.Row(i) {
				row = append(row, strconv.Itoa(value(kill)))
			}
			if !yield(row) {
				return
			}
		}
	}}
}

// Inert marks as text those names in a matrix's sheet that a spreadsheet would take for formulas.
func Inert(table sheet.Stream) sheet.Stream {
	for i := range table.Header {
		table.Header[i] = sheet.Inert(table.Header[i])
	}
	return sheet.Stream{Header: table.Header, Rows: func(yield func([]string) bool) {
		table.Rows(func(row []string) bool {
			row[0] = sheet.Inert(row[0])
			return yield(row)
		})
	}}
}
