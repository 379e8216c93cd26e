package robot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// errIllegal marks an action that the system itself does not allow just now.
var errIllegal = errors.New("is not legal in the state that the system is in")

// limits decides which commands may be sent.
type limits struct {
	spec  *env.Spec
	clamp bool
	// These have an entry for each field of a box. Previous is the latest command, or rest.
	bounds              []env.Field
	maxChange, previous []float64
	// forbidden has an entry for each named action.
	forbidden []bool
	fence     box
	// targets has the side of the fence that bounds each feature.
	targets []*side
}

func newLimits(s Safety, spec *env.Spec) (l *limits, err error) {
	actions := &spec.Actions
	l = &limits{
		spec: spec, clamp: s.OutOfBounds == "clamp", bounds: slices.Clone(actions.Box), forbidden: make([]bool, len(actions.Names)),
		maxChange: slices.Repeat([]float64{math.Inf(1)}, len(actions.Box)), previous: make([]float64, len(actions.Box)),
	}
	if l.clamp && actions.Finite() {
		return nil, setting.Errorf("out_of_bounds", "only real-valued actions can be clamped")
	}
	if l.fence, err = s.Geofence.box("geofence", 0, spec); err != nil {
		return nil, err
	}
	err = cmp.Or(l.narrow(s.Bounds), l.slow(s.MaxChange), l.forbid(s.Forbid), l.aim(s.Targets))
	l.rest()
	return l, err
}

func (l *limits) field(key, name string) (int, error) {
	if i := env.FieldIndex(l.bounds, name); i >= 0 {
		return i, nil
	}
	return 0, setting.Errorf(setting.Join(key, name), "the system has no such real-valued action; %s", setting.Suggest(name, env.FieldNames(l.bounds)))
}

func (l *limits) narrow(bounds map[string][]float64) error {
	for _, name := range slices.Sorted(maps.Keys(bounds)) {
		i, err := l.field("bounds", name)
		if err != nil {
			return err
		}
		own, pair := &l.bounds[i], bounds[name]
		if len(pair) != 2 || pair[0] > pair[1] || pair[0] < own.Min || pair[1] > own.Max {
			return setting.Errorf("bounds."+name, "needs [lowest, highest], within the system's own %v to %v", own.Min, own.Max)
		}
		own.Min, own.Max = pair[0], pair[1]
	}
	return nil
}

func (l *limits) slow(changes map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		i, err := l.field("max_change", name)
		if err != nil {
			return err
		}
		l.maxChange[i] = changes[name]
	}
	return nil
}

func (l *limits) forbid(names []string) error {
	positions := env.Positions(l.spec.Actions.Names)
	for _, name := range names {
		i, known := positions[name]
		if !known {
			return setting.Errorf("forbid", "the system has no action %q; %s", name, setting.Suggest(name, l.spec.Actions.Names))
		}
		l.forbidden[i] = true
	}
	if len(names) > 0 && !slices.Contains(l.forbidden, false) {
		return setting.Errorf("forbid", "leaves no action")
	}
	return nil
}

func (l *limits) aim(fields []string) error {
	if features := l.spec.Actions.Features; len(fields) > 0 && (len(features) == 0 || len(features[0]) < len(fields)) {
		return setting.Errorf("targets", "needs named actions with at least %d features", len(fields))
	}
	for _, name := range fields {
		if l.targets = append(l.targets, l.fence.side(name)); l.fence.side(name) == nil {
			return setting.Errorf("targets", "the geofence does not bound %q", name)
		}
	}
	return nil
}

// rest notes that the system stands still.
func (l *limits) rest() {
	for i, bounds := range l.bounds {
		l.previous[i] = min(max(l.spec.Actions.RestOf(i), bounds.Min), bounds.Max)
	}
}

// objection says why a named action may not be sent, if so.
func (l *limits) objection(action int, state *env.State) string {
	if l.forbidden[action] {
		return "is forbidden"
	}
	for feature, side := range l.targets {
		if (state != nil || side.fixed()) && !side.holds(l.spec.Actions.Features[action][feature], state) {
			return "aims outside the geofence"
		}
	}
	return ""
}

// mask hides from the tester what would be refused, and reports whether anything is left.
func (l *limits) mask(state *env.State) bool {
	for i, legal := range state.Mask {
		state.Mask[i] = legal && l.objection(i, state) == ""
	}
	return len(state.Mask) == 0 || slices.Contains(state.Mask, true)
}

// check returns an error for an action that must not follow state or, if that is nil, any state.
func (l *limits) check(action env.Action, state *env.State) error {
	actions := &l.spec.Actions
	if len(action.Vector) != len(l.bounds) || actions.Finite() && !actions.Has(action) {
		return errors.New("the action is out of bounds: it is none of the system's")
	}
	if actions.Finite() {
		if objection := l.objection(action.Index, state); objection != "" {
			return fmt.Errorf("the action %q is out of bounds: it %s", actions.Describe(action), objection)
		} else if state != nil && !state.Allows(action) {
			return fmt.Errorf("the action %q %w", actions.Describe(action), errIllegal)
		}
	}
	for i, value := range action.Vector {
		bounds := l.bounds[i]
		if math.IsNaN(value) || !l.clamp && (value < bounds.Min || value > bounds.Max) {
			return fmt.Errorf("the action %s=%.6g is out of bounds, which are %v to %v", bounds.Name, value, bounds.Min, bounds.Max)
		}
	}
	return nil
}

// admit checks an action that is about to be sent, and may soften it in place.
func (l *limits) admit(action env.Action, state *env.State) error {
	if err := l.check(action, state); err != nil {
		return err
	}
	for i, value := range action.Vector {
		low, high := max(l.bounds[i].Min, l.previous[i]-l.maxChange[i]), min(l.bounds[i].Max, l.previous[i]+l.maxChange[i])
		action.Vector[i] = min(max(value, low), high)
	}
	copy(l.previous, action.Vector)
	return nil
}

// admitStart refuses a start that would send the system where it must not be.
func (l *limits) admitStart(start env.Start) error {
	for _, field := range l.spec.Start {
		if value, set := start.Values[field.Name]; set && (value < field.Min || value > field.Max) {
			return fmt.Errorf("the start %s=%.6g is out of bounds, which are %v to %v", field.Name, value, field.Min, field.Max)
		}
	}
	for _, side := range l.fence {
		if value, set := start.Values[side.name]; set && side.fixed() && !side.holds(value, nil) {
			return fmt.Errorf("the start %s=%.6g is outside the geofence, which has %s", side.name, value, side.describe(nil))
		}
	}
	return nil
}
