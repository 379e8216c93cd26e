package agent

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// Who makes the choice among the starts.
const (
	ByTester  = "tester"
	ByUniform = "uniform"
	BySystem  = "system"
)

// StartConfig says how episodes may begin.
type StartConfig struct {
	By     string               `yaml:"by" oneof:"tester uniform system" help:"who chooses the controllable start fields; the system does so from its seed"`
	Choose []string             `yaml:"choose" help:"further start fields to hand to the tester"`
	Ranges map[string]env.Span  `yaml:"ranges" help:"narrower ranges, as in {x: [0, 5]}; a field that is not the tester's is drawn uniformly"`
	Fix    map[string]float64   `yaml:"fix" help:"start fields with one value, as in {x: 3}"`
	Whole  []string             `yaml:"whole" help:"start fields that take whole numbers only, if the system does not say so"`
	Among  []map[string]float64 `yaml:"among" help:"whole starting states to choose among, each as in {x: 3, y: 0}"`
}

// DefaultStartConfig gives the tester the fields that the system calls controllable.
func DefaultStartConfig() StartConfig { return StartConfig{By: ByTester} }

// IsDefault reports whether the config asks for nothing.
func (c StartConfig) IsDefault() bool {
	return c.By == ByTester && len(c.Choose)+len(c.Ranges)+len(c.Fix)+len(c.Whole)+len(c.Among) == 0
}

// Starts returns the uniform distribution over what the config allows, or nil if seeds decide all.
func (c StartConfig) Starts(spec *env.Spec) (*policy.Starts, error) {
	if err := cmp.Or(setting.Check(c), c.checkNames(spec)); err != nil {
		return nil, err
	}
	starts := &policy.Starts{}
	for _, field := range spec.Start {
		if err := c.place(field, starts); err != nil {
			return nil, err
		}
	}
	if len(c.Fix) > 0 {
		starts.Fixed = c.Fix
	}
	if len(c.Among) > 0 {
		starts.States = c.Among
	}
	switch {
	case len(starts.Fixed)+len(starts.Ranges)+len(starts.States) > 0:
		return starts, nil
	case c.By == ByUniform:
		return nil, setting.Errorf("by", "has nothing to draw, as no start field is controllable; name some in start.choose")
	}
	return nil, nil
}

func (c StartConfig) checkNames(spec *env.Spec) (err error) {
	var known []string
	for _, field := range spec.Start {
		known = append(known, field.Name)
	}
	check := func(key, name string) {
		if err == nil && !slices.Contains(known, name) {
			err = setting.Errorf(key, "the system has no start field %q; %s", name, setting.Suggest(name, known))
		}
	}
	for i, name := range c.Choose {
		check("choose."+strconv.Itoa(i), name)
	}
	for i, name := range c.Whole {
		check("whole."+strconv.Itoa(i), name)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Ranges)) {
		check("ranges."+name, name)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fix)) {
		check("fix."+name, name)
	}
	for i, state := range c.Among {
		key, names := "among."+strconv.Itoa(i), slices.Sorted(maps.Keys(state))
		for _, name := range names {
			check(key+"."+name, name)
		}
		if err == nil && (len(names) == 0 || !maps.EqualFunc(state, c.Among[0], func(_, _ float64) bool { return true })) {
			err = setting.Errorf(key, "must set the same fields as the other states, and at least one")
		}
	}
	if err == nil && c.By == BySystem && len(c.Choose)+len(c.Among) > 0 {
		err = setting.Errorf("by", "system leaves nothing to choose; use uniform, or remove start.choose and start.among")
	}
	return err
}

// place checks what the config says of a field, and adds its range if it has one.
func (c StartConfig) place(field env.StartField, starts *policy.Starts) error {
	name, listed := field.Name, false
	value, fixed := c.Fix[name]
	span, narrowed := c.Ranges[name]
	handed, madeWhole := slices.Contains(c.Choose, name), slices.Contains(c.Whole, name)
	if len(c.Among) > 0 {
		_, listed = c.Among[0][name]
	}
	field.Whole = field.Whole || madeWhole
	field.Controllable = handed || field.Controllable && c.By != BySystem
	switch {
	case fixed && (narrowed || handed || listed):
		return setting.Errorf("fix."+name, "cannot be fixed and also appear in start.choose, start.ranges or start.among")
	case listed && (narrowed || handed):
		return setting.Errorf("among", "sets %q, which therefore cannot appear in start.choose or start.ranges", name)
	case fixed:
		return admitStart("fix."+name, field, value)
	case listed:
		for i, state := range c.Among {
			if err := admitStart("among."+strconv.Itoa(i)+"."+name, field, state[name]); err != nil {
				return err
			}
		}
		return nil
	case narrowed && span[0] > span[1]:
		return setting.Ordered("ranges."+name, span)
	case narrowed:
		if err := cmp.Or(admitStart("ranges."+name, field, span[0]), admitStart("ranges."+name, field, span[1])); err != nil {
			return err
		}
		field.Min, field.Max = span[0], span[1]
	case !field.Controllable && madeWhole:
		return setting.Errorf("whole", "%q is left to the system's seed; name it in start.choose or start.ranges", name)
	case !field.Controllable:
		return nil
	}
	if field.Whole {
		field.Min, field.Max = math.Ceil(field.Min), math.Floor(field.Max)
	}
	if width := field.Max - field.Min; width < 0 || width > env.MaxValue {
		return setting.Errorf("ranges", "%q cannot be drawn from %v to %v; give it a range, or fix it", name, field.Min, field.Max)
	}
	starts.Ranges = append(starts.Ranges, field)
	return nil
}

func admitStart(key string, field env.StartField, value float64) error {
	switch {
	case value < field.Min || value > field.Max:
		return setting.Errorf(key, "%v is outside the system's range, which is %v to %v", value, field.Min, field.Max)
	case field.Whole && value != math.Trunc(value):
		return setting.Errorf(key, "must be a whole number, not %v", value)
	}
	return nil
}
