package agent

import (
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/policy"
)

func (q *QTable) inherit(earlier policy.Policy) error {
	table, ok := earlier.(*policy.Table)
	if !ok {
		return errNoUse
	}
	if err := agree("tester.bins", table.Bins, q.table.Bins); err != nil {
		return err
	}
	box := q.table.Spec().Actions.Box
	heirs := nearestOnMenu(table.Menu, q.table.Menu, box)
	cells := slices.Sorted(maps.Keys(table.Rows))
	for _, cell := range cells[:min(len(cells), q.config.MaxStates)] {
		var row []policy.Entry
		for _, entry := range table.Rows[cell] {
			if len(box) == 0 {
				row = append(row, entry)
			}
			for _, action := range heirs[entry.Action] {
				row = append(row, policy.Entry{Action: action, Value: entry.Value})
			}
		}
		q.table.Rows[cell] = row
	}
	q.explorer.skipAhead()
	return nil
}

// nearestOnMenu lists, for each real-valued action of an earlier menu, those of the present one
// to which it is the nearest. Each seed draws its own menu.
func nearestOnMenu(earlier, menu []float64, box []env.Field) map[int32][]int32 {
	heirs := map[int32][]int32{}
	for action := 0; action*len(box) < len(menu); action++ {
		var nearest int32
		for other, least := 0, math.Inf(1); (other+1)*len(box) <= len(earlier); other++ {
			distance := 0.0
			for i, field := range box {
				if field.Max > field.Min {
					distance = math.Hypot(distance, (menu[action*len(box)+i]-earlier[other*len(box)+i])/(field.Max-field.Min))
				}
			}
			if distance < least {
				nearest, least = int32(other), distance
			}
		}
		heirs[nearest] = append(heirs[nearest], int32(action))
	}
	return heirs
}

func traceOf(p policy.Policy) []float32 {
	if sequence, ok := p.(*policy.Sequence); ok {
		return sequence.Trace
	}
	return nil
}

// The distribution gathers about the sequence, whose last action holds past its end.
func (c *CEM) inherit(earlier policy.Policy) error {
	trace := traceOf(earlier)
	if len(trace) == 0 {
		return errNoUse
	}
	const doubt = 0.1
	steps := len(trace) / c.width
	for c.Stride*c.config.Segments < steps {
		c.Stride *= 2
	}
	for segment := range c.config.Segments {
		model, action := c.model(segment), numeric.Row(trace, steps, min(segment*c.Stride, steps-1))
		for i, first := range c.first {
			model[i] = doubt * first
		}
		if c.actions.Finite() {
			model[int(action[0])] += 1 - doubt
		}
		for i := range c.actions.Box {
			model[i] = float64(action[i])
		}
	}
	c.mode.Trace = slices.Clone(trace)
	return nil
}

// The sequence joins the failing traces, and is the first thing to be tried on fresh seeds.
func (f *Fuzzer) inherit(earlier policy.Policy) error {
	trace := traceOf(earlier)
	if len(trace) == 0 {
		return errNoUse
	}
	f.Corpus.keep(&f.Corpus.Failing, mostFailing, &attempt{Trace: trace, Margin: noMargin}, f.Random.Rand)
	f.Sources.Arms[fromTransplant].Gain++
	return nil
}
