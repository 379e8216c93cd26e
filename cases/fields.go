package cases

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Fields names the numbers in a case, in their order.
type Fields struct {
	Observation  []string `json:"observation"`
	Measurements []string `json:"measurements,omitempty"`
	Box          []string `json:"box,omitempty"`
}

// FieldsOf names the numbers in a system's cases.
func FieldsOf(spec *env.Spec) *Fields {
	return &Fields{env.FieldNames(spec.WithoutBudget().Observation), env.FieldNames(spec.Measurements), env.FieldNames(spec.Actions.Box)}
}

// New begins a case of a system. Whatever records one starts here, so that each names its [Fields].
func New(spec *env.Spec, start env.Start) *Case {
	return &Case{
		Version: Version, SystemName: spec.Name, SystemVersion: spec.Version, Fields: FieldsOf(spec),
		Seed: start.Seed, Start: start.Values, ActionNames: map[int]string{},
	}
}

// TraceFits returns an error unless the recording can be compared with what the system
// reports. Of a case without [Fields] it can check only how many numbers there are.
func (c *Case) TraceFits(spec *env.Spec) error {
	if c.Fields != nil {
		err := cmp.Or(
			env.SameNames("observation fields", c.Fields.Observation, env.FieldNames(spec.Observation)),
			env.SameNames("measurements", c.Fields.Measurements, env.FieldNames(spec.Measurements)),
		)
		if err != nil {
			return err
		}
	}
	if len(c.Trace) > len(c.Actions)+1 || c.Exact && len(c.Trace) <= len(c.Actions) {
		return fmt.Errorf("its trace has %d moments, and its actions need %d", len(c.Trace), len(c.Actions)+1)
	}
	for step, m := range c.Trace {
		switch {
		// A system that has answers, but never the expected one, fails an exact case.
		case m.SystemAction != "" && !slices.Contains(spec.SystemActions, m.SystemAction) && (!c.Exact || len(spec.SystemActions) == 0):
			return fmt.Errorf("step %d: the system declares no answer %q", step, m.SystemAction)
		case !m.HasNumbers():
		case len(m.Observation) != len(spec.Observation):
			return fmt.Errorf("step %d: the system has %d observation fields, not %d", step, len(spec.Observation), len(m.Observation))
		case len(m.Measurements) != len(spec.Measurements):
			return fmt.Errorf("step %d: the system has %d measurements, not %d", step, len(spec.Measurements), len(m.Measurements))
		}
	}
	return nil
}
