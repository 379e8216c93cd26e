package agent

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/bitset"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// NewDepthFirst returns a search of every set of the system's faults, depth first. If there are
// none it tries every sequence of actions, up to the config's depth or else ever deeper.
func NewDepthFirst(config SearchConfig, setup Setup) (*Search, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	return newSearch(config, setup, func(m *moves) enumeration {
		if m.areFaults {
			return &depthFirst{moves: m, Limit: cmp.Or(config.Depth, len(m.actions))}
		}
		return &depthFirst{moves: m, Limit: cmp.Or(config.Depth, 1), deepens: config.Depth == 0}
	})
}

type depthFirst struct {
	moves    *moves
	deepens  bool
	subsumed []int

	Limit int
	// Untried has the moves still to try after each part of the path.
	Untried []bitset.Set
	// Cut means that the limit has kept a path from going on.
	Cut bool
}

func (d *depthFirst) follow(t *test, v verdict) bool {
	depth := v.length - 1
	if v.ending == passed && v.length < d.Limit {
		depth = v.length
		d.branch(t.Path, v.mask)
	}
	d.Cut = d.Cut || v.ending == passed && v.length == d.Limit
	for ; depth >= 0; depth-- {
		if move := d.Untried[depth].Take(); move >= 0 {
			t.Path = append(t.Path[:depth], move)
			t.Passing = !d.moves.areFaults && len(t.Path) < d.Limit
			return true
		}
	}
	if !d.deepens || !d.Cut {
		return false
	}
	d.Limit, d.Cut, t.Path, t.Passing = d.Limit+1, false, t.Path[:0], true
	return true
}

// branch lists the moves that may follow a path. Faults come in ascending order, so that
// each set is tried once, and a masked one is worth waiting for unless it is subsumed.
func (d *depthFirst) branch(path []int, mask []bool) {
	if len(path) == len(d.Untried) {
		d.Untried = append(d.Untried, bitset.New(len(d.moves.actions)))
	}
	untried, first := d.Untried[len(path)], 0
	if clear(untried); d.moves.areFaults && len(path) > 0 {
		first = path[len(path)-1] + 1
	}
	d.subsumed = d.moves.appendSubsumed(append(d.subsumed[:0], path...))
	for move := first; move < len(d.moves.actions); move++ {
		if mask[d.moves.actions[move]] || d.moves.areFaults && !slices.Contains(d.subsumed, move) {
			untried.Add(move)
		}
	}
}
