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

// ReadLogs takes a sheet that has the [Columns].
func ReadLogs(s *sheet.Sheet) (*Logs, error) {
	logs := &Logs{}
	names, byPlant, err := logs.split(s)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.Contains(logs.Kinds, name.kind) {
			if len(logs.Kinds) == maxKinds {
				return nil, fmt.Errorf("it has more than %d kinds of plant", maxKinds)
			}
			logs.Kinds, logs.training, logs.heldOut = append(logs.Kinds, name.kind), append(logs.training, nil), append(logs.heldOut, nil)
		}
		readings, kind := byPlant[name], len(logs.Kinds)-1
		slices.SortStableFunc(readings, func(a, b reading) int { return cmp.Compare(a.step, b.step) })
		for i := 1; i < len(readings); i++ {
			if readings[i].step == readings[i-1].step {
				return nil, s.Errorf(readings[i].row, "step %v comes twice for one plant; tell plants apart in a column \"plant\"", readings[i].step)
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

// split sorts the rows by plant, and the plants by kind and name.
func (l *Logs) split(s *sheet.Sheet) (names []plantName, byPlant map[plantName][]reading, err error) {
	numbered := slices.Clone(Columns)
	if s.Column("step") >= 0 {
		numbered = append(numbered, "step")
	}
	numbers, err := s.Numbers(numbered...)
	if err != nil {
		return nil, nil, err
	}
	byPlant = map[plantName][]reading{}
	rows, kindColumn, plantColumn := map[plantName]float64{}, s.Column("kind"), s.Column("plant")
	for row, cells := range s.Rows {
		name := plantName{kind: "plant"}
		if kindColumn >= 0 {
			name.kind = strings.ToLower(cells[kindColumn])
		}
		if plantColumn >= 0 {
			name.plant = cells[plantColumn]
		}
		rows[name]++
		r := reading{rows[name], numbers[0][row], numbers[1][row], numbers[2][row], row}
		if len(numbers) > len(Columns) {
			r.step = numbers[len(Columns)][row]
		}
		switch {
		case math.IsNaN(r.step + r.wind + r.radiation + r.trust):
			l.Skipped++
			continue
		case name.kind == "" || plantColumn >= 0 && name.plant == "":
			return nil, nil, s.Errorf(row, "the plant or its kind is blank")
		case r.trust < 0 || r.trust > 1:
			return nil, nil, s.Errorf(row, "trust is %v; it must be from 0 to 1", r.trust)
		case r.wind < 0 || r.wind > 100:
			return nil, nil, s.Errorf(row, "wind is %v; it must be from 0 to 100 m/s", r.wind)
		case r.radiation < 0 || r.radiation > 2000:
			return nil, nil, s.Errorf(row, "radiation is %v; it must be from 0 to 2000 W/m²", r.radiation)
		}
		if byPlant[name] == nil {
			names = append(names, name)
		}
		byPlant[name] = append(byPlant[name], r)
	}
	slices.SortFunc(names, func(a, b plantName) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.plant, b.plant)) })
	return names, byPlant, nil
}

// appendExamples takes each run of steps that has no gap.
func appendExamples(examples []example, readings []reading) []example {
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
