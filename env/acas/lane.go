package acas

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// The networks were trained on values less these means, over these ranges.
var (
	inputMeans  = [Inputs]float64{19791.091, 0, 0, 650, 600}
	inputRanges = [Inputs]float64{60261, 2 * math.Pi, 2 * math.Pi, 1100, 1200}
)

// reversal is the label after those of the advisories.
const reversal = Advisories

type lane struct {
	controller Controller
	random     *env.Random
	inputs     [Inputs]float64
	flight
}

// flight is all that a snapshot needs: chance is spent at the reset.
type flight struct {
	Now      encounter
	Advisory uint8
}

func (l *lane) Reset(start env.Start, out *env.State) error {
	l.random.Reseed(start.Seed, "world")
	l.Advisory = 0
	values := l.Now.values()
	for i, field := range startFields {
		*values[i] = field.Min + l.random.Float64()*(field.Max-field.Min)
	}
	for name, value := range start.Values {
		i := slices.IndexFunc(startFields[:], func(f env.StartField) bool { return f.Name == name })
		if within := i >= 0 && startFields[i].Min <= value && value <= startFields[i].Max; !within {
			return fmt.Errorf("%w: %q cannot be %v", env.ErrBadStart, name, value)
		}
		*values[i] = value
	}
	l.report(out)
	return nil
}

func (l *lane) advise() uint8 {
	if l.Now.Distance > sensorRange {
		return 0
	}
	for i, value := range l.Now.values() {
		l.inputs[i] = (*value - inputMeans[i]) / inputRanges[i]
	}
	costs, cheapest := l.controller.Score(int(l.Advisory), l.inputs[:]), uint8(0)
	for advisory, cost := range costs {
		if cost < costs[cheapest] {
			cheapest = uint8(advisory)
		}
	}
	return cheapest
}

func (l *lane) Step(action env.Action, out *env.State) error {
	before := l.flight
	l.Advisory = l.advise()
	l.Now.advance(turnRates[l.Advisory]*degree, turnRates[action.Index]*degree)

	out.SystemAction, out.Labels = int(l.Advisory), append(out.Labels, int(l.Advisory))
	if turnRates[l.Advisory]*turnRates[before.Advisory] < 0 {
		out.Labels = append(out.Labels, reversal)
	}
	if l.Now.Distance < nearMiss {
		out.Fail(0, l.signature(before.Now.Bearing))
	}
	if l.Now.Distance < nearMiss || l.Now.Distance > before.Now.Distance {
		out.End = env.Terminated
	}
	l.report(out)
	return nil
}

// signature takes the bearing of a second earlier, as the intruder may since have flown past.
func (l *lane) signature(bearing float64) string {
	const band = 100
	// A bearing counts counter-clockwise from 12 o'clock.
	hour := (23-int(math.Round(bearing/(30*degree))))%12 + 1
	own, intruder := int(l.Now.OwnSpeed/band)*band, int(l.Now.IntruderSpeed/band)*band
	return fmt.Sprintf("%s at %d+ ft/s, intruder from %d o'clock at %d+ ft/s", advisoryNames[l.Advisory], own, hour, intruder)
}

func (l *lane) report(out *env.State) {
	for i, value := range l.Now.values() {
		out.Observation[i] = *value
	}
	out.Observation[Inputs] = turnRates[l.Advisory] * degree
	out.Measurements[0] = l.Now.Distance - nearMiss
	if len(out.Probabilities) > 0 {
		clear(out.Probabilities)
		out.Probabilities[l.Now.pursuit()] = 1
	}
}

func (l *lane) Snapshot() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, l.flight) }

func (l *lane) Restore(snapshot []byte) error {
	var saved flight
	if env.DecodeSnapshot(snapshot, &saved) != nil || saved.Advisory >= Advisories {
		return env.ErrBadSnapshot
	}
	l.flight = saved
	return nil
}
