package agent

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// BoundaryConfig sets up a [Boundary].
type BoundaryConfig struct {
	SearchConfig      `yaml:",inline"`
	Subsumption       bool `yaml:"subsumption" help:"extend each tolerated set by the faults that it subsumes, and skip the subsets of that"`
	MinimalRedundancy bool `yaml:"minimal_redundancy" help:"try sets that leave one provider for each need, and skip the subsets of tolerated ones"`
}

// DefaultBoundaryConfig uses both heuristics.
func DefaultBoundaryConfig() BoundaryConfig {
	return BoundaryConfig{SearchConfig: DefaultSearchConfig(), Subsumption: true, MinimalRedundancy: true}
}

// Boundary is boundary-interior search (Eberhardinger, 2018). It tests sets of faults by
// increasing size, and never a superset of one that left the system unsolvable.
type Boundary struct{ *Search }

// NewBoundary returns a search that knows of no critical set yet.
func NewBoundary(config BoundaryConfig, setup Setup) (Boundary, error) {
	if err := setting.Check(config); err != nil {
		return Boundary{}, err
	}
	if len(setup.Spec.Faults) == 0 {
		return Boundary{}, setting.Errorf("kind", "boundary searches sets of faults, and the system %s declares none; try depth-first or profile", setup.Spec.Name)
	}
	search, err := newSearch(config.SearchConfig, setup, func(m *moves) enumeration {
		faults := len(m.actions)
		return &boundary{
			config: config, moves: m, Redundancy: newRedundancy(m),
			Lattice: lattice{faults: faults, largest: cmp.Or(config.Depth, faults)},
		}
	})
	return Boundary{search}, err
}

// CriticalSets returns the minimal critical sets found in the present round, the smallest
// first, as ascending positions in Spec.Faults. It has all those of up to complete faults.
func (b Boundary) CriticalSets() (sets [][]int, complete int) {
	found := &b.enumeration.(*boundary).Lattice
	for _, critical := range found.Critical {
		var set []int
		for move, declared := range b.Order {
			if critical.Has(move) {
				set = append(set, declared)
			}
		}
		slices.Sort(set)
		sets = append(sets, set)
	}
	slices.SortFunc(sets, func(a, b []int) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })
	if b.Complete() {
		return sets, min(found.largest, found.faults)
	}
	return sets, max(found.Size-1, 0)
}

type boundary struct {
	config BoundaryConfig
	moves  *moves

	Lattice    lattice
	Redundancy redundancy
	// Lead is how many more steps the lattice has had than minimal redundancy, whose choices
	// can be too many to finish first. Lean means that the present test is that heuristic's.
	Lead int
	Lean bool
}

func (b *boundary) follow(t *test, v verdict) (more bool) {
	b.learn(t, v)
	if length := len(t.Path); v.ending == passed && b.config.Subsumption {
		if t.Path = b.moves.appendSubsumed(t.Path); len(t.Path) > length {
			t.Proposed = true
			return true
		}
	}
	if b.Lean = b.config.MinimalRedundancy && b.Lead >= 0; b.Lean {
		t.Path, b.Lean = b.Redundancy.next(t.Path, &b.Lattice)
	}
	if t.Proposed = b.Lean; !b.Lean {
		t.Path, more = b.Lattice.next(t.Path)
	}
	return b.Lean || more
}

func (b *boundary) learn(t *test, v verdict) {
	if b.Lean {
		b.Lead -= v.steps
	} else {
		b.Lead += v.steps
	}
	switch {
	case t.Proposed && v.ending == passed:
		b.Lattice.addTolerated(t.Path)
	case t.Proposed && v.ending == unsolvable:
		// All of the path but the fault that ended it has been tested too.
		b.Lattice.addTolerated(t.Path[:v.length-1])
	case t.Proposed:
	case v.ending == passed:
		b.Lattice.Fertile = true
	case v.ending == unsolvable && v.length == len(t.Path):
		b.Lattice.addCritical(t.Path)
	default:
		b.Lattice.skip(v.length)
	}
}
