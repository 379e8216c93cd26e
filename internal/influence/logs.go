// Package influence learns from logs how the weather moves a power plant's trust
// (Reichstaller's learned influence functions), so that the result can stand in for the plant.
package influence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/sheet"
)

const (
	// History is how many weather states a function sees.
	History = 5
	// inputs are a wind and a radiation for each of them, oldest first.
	inputs = 2 * History

	maxKinds, fewestExamples = 32, 10
)

// Columns are those that a log needs. It may also have plant, kind and step.
var Columns = []string{"wind", "radiation", "trust"}

// example is some weather and the trust that followed its last state.
type example struct {
	weather [inputs]float32
	trust   float32
}

// Logs holds the examples of each kind of plant.
type Logs struct {
	Kinds []string
	// Skipped counts the rows with a blank number, and those of plants with too few for one example.
	Skipped int
	// training holds the first four fifths of each plant's log, and heldOut the rest. No row is in both.
	training, heldOut [][]example
}

// reading is one row.
type reading struct {
	step, wind, radiation, trust float64
	row                          int
}

type plantName struct{ kind, plant string }

// Reader gathers logs from a sheet that has the [Columns]. The zero value is ready.
type Reader struct {
	names   []plantName
	plants  map[plantName]*plantLog
	skipped int
}

type plantLog struct {
	readings []reading
	// rows also counts those that were skipped.
	rows int
}

// Drain is a [sheet.Drain]. A row's text takes several times the room of its numbers.
func (r *Reader) Drain(s *sheet.Sheet) error {
	if !s.SettleMark(numbered(s)...) {
		return nil
	}
	defer s.Forget()
	return r.take(s)
}

// Finish takes the rows that the sheet still has.
func (r *Reader) Finish(s *sheet.Sheet) (*Logs, error) {
	if err := r.take(s); err != nil {
		return nil, err
	}
	logs := &Logs{Skipped: r.skipped}
	slices.SortFunc(r.names, func(a, b plantName) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.plant, b.plant)) })
	for _, name := range r.names {
		if !slices.Contains(logs.Kinds, name.kind) {
			if len(logs.Kinds) == maxKinds {
				return nil, fmt.Errorf("it has more than %d kinds of plant", maxKinds)
			}
			logs.Kinds, logs.training, logs.heldOut = append(logs.Kinds, name.kind), append(logs.training, nil), append(logs.heldOut, nil)
		}
		readings, kind := r.plants[name].readings, len(logs.Kinds)-1
		delete(r.plants, name)
		slices.SortStableFunc(readings, func(a, b reading) int { return cmp.Compare(a.step, b.step) })
		for i := 1; i < len(readings); i++ {
			if readings[i].step == readings[i-1].step {
				return nil, s.Errorf(readings[i].row-s.Forgotten, "step %v comes twice for one plant; tell plants apart in a column \"plant\"", readings[i].step)
			}
		}
		if len(readings) < History {
			logs.Skipped += len(readings)
		}
		cut := len(readings) * 4 / 5
		logs.training[kind], logs.heldOut[kind] = appendExamples(logs.training[kind], readings[:cut]), appendExamples(logs.heldOut[kind], readings[cut:])
	}
	for kind, name := range logs.Kinds {
		if len(logs.training[kind]) < fewestExamples || len(logs.heldOut[kind]) == 0 {
			return nil, fmt.Errorf("it has too few rows of the kind %q; a plant needs at least %d steps in a row, numbered one apart", name, 5*History)
		}
	}
	if len(logs.Kinds) == 0 {
		return nil, fmt.Errorf("it has no rows with a number in each of %s", strings.Join(Columns, ", "))
	}
	return logs, nil
}

func numbered(s *sheet.Sheet) []string {
	if s.Column("step") >= 0 {
		return append(slices.Clone(Columns), "step")
	}
	return Columns
}

// take sorts the rows by plant.
func (r *Reader) take(s *sheet.Sheet) error {
	numbers, err := s.Numbers(numbered(s)...)
	if err != nil {
		return err
	}
	if r.plants == nil {
		r.plants = map[plantName]*plantLog{}
	}
	kindColumn, plantColumn := s.Column("kind"), s.Column("plant")
	for row, cells := range s.Rows {
		name := plantName{kind: "plant"}
		if kindColumn >= 0 {
			name.kind = strings.ToLower(cells[kindColumn])
		}
		if plantColumn >= 0 {
			name.plant = cells[plantColumn]
		}
		if r.plants[name] == nil {
			r.plants[name] = &plantLog{}
		}
		plant := r.plants[name]
		plant.rows++
		read := reading{float64(plant.rows), numbers[0][row], numbers[1][row], numbers[2][row], s.Forgotten + row}
		if len(numbers) > len(Columns) {
			read.step = numbers[len(Columns)][row]
		}
		switch {
		case math.IsNaN(read.step + read.wind + read.radiation + read.trust):
			r.skipped++
			continue
		case name.kind == "" || plantColumn >= 0 && name.plant == "":
			return s.Errorf(row, "the plant or its kind is blank")
		case read.trust < 0 || read.trust > 1:
			return s.Errorf(row, "trust is %v; it must be from 0 to 1", read.trust)
		case read.wind < 0 || read.wind > 100:
			return s.Errorf(row, "wind is %v; it must be from 0 to 100 m/s", read.wind)
		case read.radiation < 0 || read.radiation > 2000:
			return s.Errorf(row, "radiation is %v; it must be from 0 to 2000 W/m²", read.radiation)
		}
		if plant.readings == nil {
			r.names = append(r.names, name)
		}
		plant.readings = append(plant.readings, read)
	}
	return nil
}

// appendExamples takes each run of steps that has no gap.
func appendExamples(examples []example, readings []reading) []example {
	examples = slices.Grow(examples, len(readings))
	for end := History; end <= len(readings); end++ {
		window := readings[end-History : end]
		if window[History-1].step-window[0].step != History-1 {
			continue
		}
		e := example{trust: float32(window[History-1].trust)}
		for i, r := range window {
			e.weather[2*i], e.weather[2*i+1] = float32(r.wind), float32(r.radiation)
		}
		examples = append(examples, e)
	}
	return examples
}
