package shrink

import (
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// exhaustive is the most steps at which every pair and every stretch of them is tried.
const exhaustive = 24

func (p plan) without(from, to int) plan {
	return plan{p.start, slices.Concat(p.actions[:from], p.actions[to:])}
}

// removeBlocks takes out halves, then quarters, and so on down to single steps.
func (s *shrinker) removeBlocks() error {
	for size := len(s.best.actions); size > 1; {
		size = (min(size, len(s.best.actions)) + 1) / 2
		if err := s.removeStretches(size, size); err != nil {
			return err
		}
	}
	return nil
}

func (s *shrinker) removeStretches(size, stride int) error {
	for from := 0; from+size <= len(s.best.actions); {
		removed, err := s.try(s.best.without(from, from+size))
		if err != nil {
			return err
		} else if !removed {
			from += stride
		}
	}
	return nil
}

// removePairs takes out steps that can only go together: a detour, or an action and its undoing.
func (s *shrinker) removePairs() error {
	for size := 2; size < len(s.best.actions) && (size <= 4 || len(s.best.actions) <= exhaustive); size++ {
		if err := s.removeStretches(size, 1); err != nil {
			return err
		}
	}
	repairs, positions := map[int]int{}, env.Positions(s.spec.Actions.Names)
	for _, fault := range s.spec.Faults {
		if fault.Repair != "" {
			repairs[positions[fault.Action]] = positions[fault.Repair]
		}
	}
	for first := 0; first < len(s.best.actions); first++ { //nolint:intrange // The best case gets shorter on the way.
		for second := first + 2; second < len(s.best.actions); second++ {
			repair, transient := repairs[s.best.actions[first].Index]
			if len(s.best.actions) > exhaustive && (!transient || s.best.actions[second].Index != repair) {
				continue
			}
			if _, err := s.try(s.best.without(second, second+1).without(first, first+1)); err != nil {
				return err
			}
		}
	}
	return nil
}
