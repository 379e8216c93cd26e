package agent

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// moves are what a [Search] enumerates and a dive draws from: the system's faults, or else all
// its actions. A search numbers them in the order in which it tries them.
type moves struct {
	areFaults bool
	actions   []int
	// subsumes lists the faults that each fault makes harmless.
	subsumes [][]int
	// needs lists, for each need and each of its providers, the faults that remove it.
	needs [][][]int
	// everyday marks the actions that neither activate nor repair a fault.
	everyday []bool
	// harmless marks those and the repairs.
	harmless []bool
}

func countMoves(spec *env.Spec) int {
	if len(spec.Faults) > 0 {
		return len(spec.Faults)
	}
	return len(spec.Actions.Names)
}

// declaredOrder lists the positions of all moves.
func declaredOrder(spec *env.Spec) []int { return numeric.UpTo(countMoves(spec)) }

// newMoves numbers the declared faults or actions in the given order.
func newMoves(spec *env.Spec, order []int) *moves {
	m := &moves{areFaults: len(spec.Faults) > 0, actions: slices.Clone(order), everyday: slices.Repeat([]bool{true}, len(spec.Actions.Names))}
	if m.harmless = slices.Clone(m.everyday); !m.areFaults {
		return m
	}
	actions, numbers := env.Positions(spec.Actions.Names), map[string]int{}
	for move, declared := range order {
		fault := spec.Faults[declared]
		numbers[fault.Action], m.actions[move] = move, actions[fault.Action]
		m.everyday[m.actions[move]], m.harmless[m.actions[move]] = false, false
		if fault.Repair != "" {
			m.everyday[actions[fault.Repair]] = false
		}
	}
	numbered := func(names []string) (faults []int) {
		for _, name := range names {
			faults = append(faults, numbers[name])
		}
		return faults
	}
	for _, declared := range order {
		m.subsumes = append(m.subsumes, numbered(spec.Faults[declared].Subsumes))
	}
	for _, need := range spec.Needs {
		var providers [][]int
		for _, provider := range need.Providers {
			providers = append(providers, numbered(provider))
		}
		m.needs = append(m.needs, providers)
	}
	return m
}

// hasEveryday reports whether there is a choice among everyday actions.
func (m *moves) hasEveryday() bool {
	return slices.Contains(m.everyday[slices.Index(m.everyday, true)+1:], true)
}

// appendSubsumed extends a path by all that it subsumes, directly or not.
func (m *moves) appendSubsumed(path []int) []int {
	for i := 0; m.areFaults && i < len(path); i++ {
		for _, fault := range m.subsumes[path[i]] {
			if !slices.Contains(path, fault) {
				path = append(path, fault)
			}
		}
	}
	return path
}
