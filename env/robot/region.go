package robot

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// quantity is a field of a reading, or a fixed number.
type quantity struct {
	// field counts through the observation and on into the measurements. It is -1 for a number.
	field  int
	number float64
}

func (q quantity) in(state *env.State) float64 {
	switch {
	case q.field < 0:
		return q.number
	case q.field < len(state.Observation):
		return state.Observation[q.field]
	}
	return state.Measurements[q.field-len(state.Observation)]
}

func findField(key, name string, spec *env.Spec) (quantity, error) {
	fields := slices.Concat(spec.Observation, spec.Measurements)
	if index := env.FieldIndex(fields, name); index >= 0 {
		return quantity{field: index}, nil
	}
	return quantity{}, setting.Errorf(key, "the system has no field %q; %s", name, setting.Suggest(name, env.FieldNames(fields)))
}

func findLimit(key, text string, spec *env.Spec) (quantity, error) {
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) {
		return quantity{field: -1, number: number}, nil
	}
	return findField(key, text, spec)
}

// side bounds one field, limits included.
type side struct {
	name             string
	value, low, high quantity
	pad              float64
}

func (s side) holds(value float64, state *env.State) bool {
	return s.low.in(state)-s.pad <= value && value <= s.high.in(state)+s.pad
}

func (s side) fixed() bool { return s.low.field < 0 && s.high.field < 0 }

func (s side) describe(state *env.State) string {
	return fmt.Sprintf("%s from %.6g to %.6g", s.name, s.low.in(state), s.high.in(state))
}

// box is a [Region] of one system.
type box []side

func (r Region) box(key string, pad float64, spec *env.Spec) (box, error) {
	var b box
	for _, name := range slices.Sorted(maps.Keys(r)) {
		key, limits := setting.Join(key, name), r[name]
		if len(limits) != 2 {
			return nil, setting.Errorf(key, "needs two limits, [lowest, highest]")
		}
		value, valueErr := findField(key, name, spec)
		low, lowErr := findLimit(key, limits[0], spec)
		high, highErr := findLimit(key, limits[1], spec)
		if err := cmp.Or(valueErr, lowErr, highErr); err != nil {
			return nil, err
		}
		s := side{name, value, low, high, pad}
		if s.fixed() && low.number > high.number {
			return nil, setting.Errorf(key, "the lowest value comes first")
		}
		b = append(b, s)
	}
	return b, nil
}

// beyond returns a side that the state lies outside of, or nil.
func (b box) beyond(state *env.State) *side {
	for i := range b {
		if !b[i].holds(b[i].value.in(state), state) {
			return &b[i]
		}
	}
	return nil
}

func (b box) side(name string) *side {
	if i := slices.IndexFunc(b, func(s side) bool { return s.name == name }); i >= 0 {
		return &b[i]
	}
	return nil
}

func (b box) describe(state *env.State) string {
	parts := make([]string, len(b))
	for i, s := range b {
		parts[i] = s.describe(state)
	}
	return strings.Join(parts, ", ")
}

// zone is a [Zone] of one system. Kind indexes the guarded spec's failures.
type zone struct {
	box
	kind          int
	resetMayCross bool
}

func (z zone) holds(state *env.State) bool { return z.beyond(state) == nil }

// holdsStart reports whether a start's values alone put the system in the zone.
func (z zone) holdsStart(start env.Start) bool {
	return !slices.ContainsFunc(z.box, func(s side) bool {
		value, set := start.Values[s.name]
		return !set || !s.fixed() || !s.holds(value, nil)
	})
}

const defaultZoneRisk = 10

// newZones adds to spec the failures that only the zones know.
func newZones(settings []Zone, spec *env.Spec) (zones []zone, err error) {
	for i, z := range settings {
		key, kind := setting.Path("zones", i), slices.Index(spec.FailureNames(), z.Failure)
		switch {
		case z.Failure == "" || len(z.Within) == 0:
			return nil, setting.Errorf(key, "needs a failure, and the region that it lies within")
		case kind < 0:
			kind = len(spec.Failures)
			spec.Failures = append(slices.Clip(spec.Failures), env.FailureKind{Name: z.Failure, Risk: cmp.Or(z.Risk, defaultZoneRisk)})
		case z.Risk != 0 && z.Risk != spec.Failures[kind].Risk:
			return nil, setting.Errorf(key+".risk", "%q already has the risk %v", z.Failure, spec.Failures[kind].Risk)
		}
		within, err := z.Within.box(key+".within", z.Pad, spec)
		if err != nil {
			return nil, err
		}
		zones = append(zones, zone{within, kind, z.ResetMayCross})
	}
	return zones, nil
}
