package envtest

import (
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Workshop is a toy with a fault model. It is unsolvable once some need has lost all its
// providers. It masks faults that are active or subsumed, and has one everyday action, wait.
type Workshop struct {
	Faults []env.Fault
	Needs  []env.Need
	// Jam lists the faults that fail the system when exactly they are active. It goes on then.
	Jam []string
	// Guarded is a fault that is legal only straight after waiting.
	Guarded string
	// Replays makes a game without snapshots.
	Replays bool
	// Visit, if set, is shown the active faults after each step, as a bit for each.
	Visit func(active uint64)
}

// Open starts a game of the workshop, which may have 64 faults.
func (w Workshop) Open(lanes int) (env.Game, error) {
	spec := &env.Spec{
		Name: "workshop", Version: "1", Snapshots: !w.Replays, Faults: w.Faults, Needs: w.Needs,
		Failures: []env.FailureKind{{Name: "jam", Risk: 1}}, Labels: []string{env.Unsolvable},
	}
	names := spec.FaultNames()
	spec.Actions.Names = append(slices.Clone(names), "wait")
	for _, name := range names {
		spec.Observation = append(spec.Observation, env.Field{Name: name, Max: 1})
	}
	set := func(faults ...string) (bits uint64) {
		for _, fault := range faults {
			bits |= 1 << slices.Index(names, fault)
		}
		return bits
	}
	model := workshop{jam: set(w.Jam...), guarded: slices.Index(names, w.Guarded), visit: w.Visit}
	for _, fault := range w.Faults {
		model.masks = append(model.masks, set(fault.Action)|set(fault.Subsumes...))
	}
	for _, need := range w.Needs {
		var providers []uint64
		for _, faults := range need.Providers {
			providers = append(providers, set(faults...))
		}
		model.needs = append(model.needs, providers)
	}
	return env.WithHorizon(env.Copies(spec, lanes, func() env.Lane { return new(model) }), 100), spec.Validate()
}

type workshop struct {
	masks   []uint64
	needs   [][]uint64
	jam     uint64
	guarded int
	visit   func(uint64)

	active uint64
	waited bool
}

func (w *workshop) Reset(_ env.Start, out *env.State) error {
	w.active, w.waited = 0, false
	w.report(out)
	return nil
}

func (w *workshop) Step(action env.Action, out *env.State) error {
	if !w.allows(action.Index) {
		return fmt.Errorf("fault %d is illegal", action.Index)
	}
	if w.waited = action.Index == len(w.masks); !w.waited {
		w.active |= 1 << action.Index
	}
	if w.report(out); w.visit != nil {
		w.visit(w.active)
	}
	if w.jam != 0 && w.active == w.jam {
		out.Fail(0, "")
	}
	for _, providers := range w.needs {
		if !slices.ContainsFunc(providers, func(faults uint64) bool { return faults&w.active == 0 }) {
			out.End, out.Labels = env.Terminated, append(out.Labels[:0], 0)
		}
	}
	return nil
}

func (w *workshop) allows(action int) bool {
	for fault, masked := range w.masks {
		if w.active>>fault&(masked>>action)&1 != 0 {
			return false
		}
	}
	return action != w.guarded || w.waited
}

func (w *workshop) report(out *env.State) {
	for fault := range w.masks {
		out.Observation[fault], out.Mask[fault] = float64(w.active>>fault&1), w.allows(fault)
	}
}

func (w *workshop) Snapshot() ([]byte, error) { return fmt.Append(nil, w.active, w.waited), nil }

func (w *workshop) Restore(snapshot []byte) error {
	_, err := fmt.Sscan(string(snapshot), &w.active, &w.waited)
	return err
}
