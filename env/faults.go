package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// Unsolvable is the label of the step that terminates an episode because nobody could
// repair the system any more. Every system with faults declares it.
const Unsolvable = "unsolvable"

// Fault is a defect in the system's surroundings that the tester can cause, such as a broken
// tool. Episodes start with none active. More faults never make an unsolvable system solvable.
type Fault struct {
	// Action names the action that activates the fault, and so names the fault.
	Action string `json:"action"`
	// Repair names the action that clears it, if it is transient.
	Repair string `json:"repair,omitempty"`
	// Subsumes names the faults that do no further harm once this one is active, as a dead
	// robot's broken tools. Their actions may be masked from then on.
	Subsumes []string `json:"subsumes,omitempty"`
}

// Need is something that the system cannot do without, such as drilling.
type Need struct {
	Name string `json:"name"`
	// Providers lists, for each part that can meet the need, the faults of which any one
	// stops it from doing so.
	Providers [][]string `json:"providers"`
}

// FaultNames lists the names of the faults.
func (s *Spec) FaultNames() []string {
	return names(s.Faults, func(f Fault) string { return f.Action })
}

func (s *Spec) validateFaults() error {
	faults := s.FaultNames()
	if len(faults) > 0 && !slices.Contains(s.Labels, Unsolvable) {
		return fmt.Errorf("a system with faults needs the label %q, for the step after which nobody could repair it", Unsolvable)
	}
	if len(faults) == 0 && len(s.Needs) > 0 {
		return errors.New("needs are declared, but no faults")
	}
	needs := names(s.Needs, func(n Need) string { return n.Name })
	if err := cmp.Or(validateNames("faults", faults), validateNames("needs", needs)); err != nil {
		return err
	}
	areActions, areFaults := among("actions", s.Actions.Names), among("faults", faults)
	for _, fault := range s.Faults {
		err := cmp.Or(areActions(fault.Action), areFaults(fault.Subsumes...))
		if err == nil && fault.Repair != "" {
			err = areActions(fault.Repair)
		}
		if err == nil && (fault.Repair == fault.Action || slices.Contains(fault.Subsumes, fault.Action)) {
			err = errors.New("it cannot repair or subsume itself")
		}
		if err != nil {
			return fmt.Errorf("fault %q: %w", fault.Action, err)
		}
	}
	for _, need := range s.Needs {
		if len(need.Providers) == 0 {
			return fmt.Errorf("need %q has no providers", need.Name)
		}
		if err := areFaults(slices.Concat(need.Providers...)...); err != nil {
			return fmt.Errorf("need %q: %w", need.Name, err)
		}
	}
	return nil
}

// among returns a check that names are declared.
func among(what string, declared []string) func(names ...string) error {
	positions := Positions(declared)
	return func(names ...string) error {
		for _, name := range names {
			if _, ok := positions[name]; !ok {
				return fmt.Errorf("%q is not among the %s; %s", name, what, setting.Suggest(name, declared))
			}
		}
		return nil
	}
}
