// Package cases keeps failures as files that can be replayed. A case is data only:
// reading or replaying one never starts a program that it names.
package cases

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/jsonfile"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	// Version is that of the file format.
	Version  = 1
	maxBytes = 1 << 30
)

// Case is one episode: up to a failure or, if Failure is empty, one in which none is expected.
type Case struct {
	Version   int     `json:"version"`
	Failure   string  `json:"failure"`
	Signature string  `json:"signature"`
	Risk      float64 `json:"risk"`

	SystemName    string `json:"system_name"`
	SystemVersion string `json:"system_version"`
	// System is the config's system section, if that starts no program.
	System map[string]any `json:"system,omitempty"`
	// Requirements is the config's section of that name, if there is no System to hold it.
	Requirements []any `json:"requirements,omitempty"`
	// Learned is the file, from the case's folder, of what an outside system had learned.
	Learned string `json:"learned,omitempty"`
	// Stderr is the end of what the system had printed when it failed.
	Stderr string `json:"stderr"`

	// Episode and Step say when its run found the case.
	Episode int64 `json:"episode"`
	Step    int64 `json:"step"`

	Seed    int64              `json:"seed"`
	Start   map[string]float64 `json:"start"`
	Actions []Action           `json:"actions"`
	// ActionNames names the finite actions used, so that they can be found again
	// in a system that has renumbered them.
	ActionNames map[int]string `json:"action_names,omitempty"`
	// Fields says what the numbers of the trace and of real-valued actions are. It may be left out.
	Fields *Fields `json:"fields,omitempty"`
	// Exact makes the trace the expected answer: a system that departs from it fails the case.
	Exact bool `json:"exact,omitempty"`
	// Labels names what each step covered. It may be left out.
	Labels [][]string `json:"labels,omitempty"`
	// Trace holds the state after the reset and after each action. It may be left out.
	Trace []Moment `json:"trace,omitempty"`
}

// SetSystem records a system section. One that names no kind of system gives only its requirements.
func (c *Case) SetSystem(section map[string]any) {
	c.System, c.Requirements = section, nil
	if requirements, ok := section["requirements"].([]any); ok && section["kind"] == nil {
		c.System, c.Requirements = nil, requirements
	}
}

// Moment is what the system reported at one point. One without numbers says nothing about them.
type Moment struct {
	Observation  []float64 `json:"observation"`
	Measurements []float64 `json:"measurements,omitempty"`
	// SystemAction, if set, names the system's answer.
	SystemAction string `json:"system_action,omitempty"`
}

// Difference says how a state departs from the moment, as [env.Difference] does.
func (m Moment) Difference(spec *env.Spec, state *env.State, tolerance float64) string {
	if m.SystemAction != "" && state.SystemAction < 0 {
		return fmt.Sprintf("the system gives no answer instead of %q", m.SystemAction)
	}
	if m.SystemAction != "" && spec.SystemActions[state.SystemAction] != m.SystemAction {
		return fmt.Sprintf("the system answers %q instead of %q", spec.SystemActions[state.SystemAction], m.SystemAction)
	}
	if !m.HasNumbers() {
		return ""
	}
	recorded := *state
	recorded.Observation, recorded.Measurements = m.Observation, m.Measurements
	return env.Difference(spec, &recorded, state, tolerance)
}

// HasNumbers reports whether the moment says anything about the observation or the measurements.
func (m Moment) HasNumbers() bool { return len(m.Observation)+len(m.Measurements) > 0 }

// Action is written as the process protocol sends it: an index or an array.
type Action env.Action

// MarshalJSON implements [json.Marshaler].
func (a Action) MarshalJSON() ([]byte, error) {
	if len(a.Vector) > 0 {
		return json.Marshal(a.Vector)
	}
	return json.Marshal(a.Index)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Action) UnmarshalJSON(data []byte) error {
	var target any = &a.Index
	if data[0] == '[' {
		target = &a.Vector
	}
	if bytes.Contains(data, []byte("null")) || json.Unmarshal(data, target) != nil || data[0] == '[' && len(a.Vector) == 0 {
		return fmt.Errorf("the action %.40s is neither a whole number nor an array of numbers", bytes.Join(bytes.Fields(data), []byte(" ")))
	}
	return nil
}

// Write gives each key, and each moment of the trace, a line of its own.
func (c *Case) Write(w io.Writer) error {
	head := *c
	head.Trace = nil
	text, err := json.MarshalIndent(head, "", "  ")
	if err != nil {
		return err
	}
	text = append(bytes.TrimSuffix(text, []byte("\n}")), ",\n  \"trace\": ["...)
	for i, moment := range c.Trace {
		line, err := json.Marshal(moment)
		if err != nil {
			return err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, "\n    "...), line...)
	}
	_, err = w.Write(append(text, "\n  ]\n}\n"...))
	return err
}

// Read reads a case file. Its errors name the file.
func Read(path string) (c *Case, err error) {
	err = jsonfile.Read(path, "case", maxBytes, []any{Case{}, Moment{}, Fields{}}, func(data []byte) error {
		c, err = parse(data)
		return err
	})
	return c, err
}

func parse(data []byte) (*Case, error) {
	// No JSON decodes to this text.
	const absent = "\xff"
	c := &Case{Seed: -1, Failure: absent}
	err := jsonfile.Strict(data, c)
	if err != nil || c.Version != Version || c.Seed < 0 {
		err = cmp.Or(checkKind(data), err)
	}
	switch {
	case err != nil:
		return nil, err
	case c.Failure == absent || len(c.Actions) == 0:
		return nil, errors.New(`a case needs a failure and at least one action; write "failure": "" if none is expected`)
	case len(c.Labels) > 0 && len(c.Labels) != len(c.Actions):
		return nil, fmt.Errorf("has labels for %d steps, but %d actions; mend or delete the labels", len(c.Labels), len(c.Actions))
	case c.Seed < 0 || c.Seed >= 1<<31:
		return nil, errors.New("the seed must be from 0 to 2147483647")
	}
	return c, nil
}

// checkKind finds what explains any other error: that the text is not JSON, no case, or a later format.
func checkKind(data []byte) error {
	var head struct {
		Version int    `json:"version"`
		Seed    *int64 `json:"seed"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return err
	case head.Version > Version:
		return fmt.Errorf("has format version %d and this Gauntlet reads up to %d; use a newer Gauntlet", head.Version, Version)
	case head.Version < 1 || head.Seed == nil:
		return errors.New("is not a case: it needs a version and a seed")
	}
	return nil
}

// ActionsFor returns the case's actions as a system numbers them, or an error if the
// case is not one of that system's.
func (c *Case) ActionsFor(spec *env.Spec) ([]env.Action, error) {
	// Without its oracle a case would pass, though nothing has been fixed.
	if declared := spec.FailureNames(); c.Failure != "" && !slices.Contains(declared, c.Failure) {
		return nil, fmt.Errorf("the system declares no failure %q; %s", c.Failure, setting.Suggest(c.Failure, declared))
	}
	if c.Fields != nil {
		if err := env.SameNames("real-valued actions", c.Fields.Box, env.FieldNames(spec.Actions.Box)); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Start)) {
		if !slices.ContainsFunc(spec.Start, func(f env.StartField) bool { return f.Name == name }) {
			return nil, fmt.Errorf("the system has no start field %q", name)
		}
	}
	actions := make([]env.Action, len(c.Actions))
	for step, action := range c.Actions {
		name, named := c.ActionNames[action.Index]
		if named {
			action.Index = slices.Index(spec.Actions.Names, name)
		}
		actions[step] = env.Action(action)
		switch {
		case named && action.Index < 0:
			return nil, fmt.Errorf("step %d: the system has no action %q", step+1, name)
		case !spec.Actions.Has(actions[step]):
			text, _ := action.MarshalJSON()
			return nil, fmt.Errorf("step %d: the system has no action %s", step+1, text)
		}
	}
	return actions, nil
}
