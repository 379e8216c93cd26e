package scenario

import (
	"context"
	"fmt"
)

// rate works back from the horizon: each round gives the chance of failing within one more decision.
// Nodes are numbered breadth first, so those that matter in a round are consecutive:
// no earlier one can fail so soon, and no later one is reached with so many decisions left.
func (x *Exploration) rate(ctx context.Context) error {
	const maxWork = 5_000_000_000
	if len(x.Failures) == 0 {
		return nil
	}
	if int64(len(x.edges))*int64(x.Horizon) > maxWork {
		return fmt.Errorf("%w: its %d choices times the horizon of %d pass the limit of %d", ErrTooLarge, x.Edges, x.Horizon, int64(maxWork))
	}
	later, now := make([][2]float64, len(x.nodes)), make([][2]float64, len(x.nodes))
	first, within := x.edges[x.Failures[0].edge].from, x.levels()
	for depth := x.Horizon; depth >= 0 && ctx.Err() == nil; depth-- {
		for at, end := first, within[min(depth, len(within)-1)]; at < end; at++ {
			now[at] = chanceAlong(x.edges[x.nodes[at].first:x.nodes[at+1].first], later)
		}
		if first > 0 {
			first = x.parent(first)
		}
		later, now = now, later
	}
	x.RandomRate, x.NominalRate = later[0][0], later[0][1]
	return ctx.Err()
}

// chanceAlong gives a node's chance of failure under uniform and under nominal choices.
func chanceAlong(edges []edge, later [][2]float64) [2]float64 {
	var uniform, nominal float64
	for _, e := range edges {
		switch {
		case e.to == failed:
			uniform, nominal = uniform+1, nominal+e.nominal
		case e.to > 0:
			uniform, nominal = uniform+later[e.to][0], nominal+float64(e.nominal*later[e.to][1])
		}
	}
	return [2]float64{uniform / float64(len(edges)), nominal}
}

// levels counts the nodes that lie within 0, 1, 2 and more edges of node 0.
func (x *Exploration) levels() []int32 {
	within := []int32{1}
	for at := int32(1); int(at) < len(x.nodes)-1; at++ {
		if last := len(within) - 1; last == 0 || x.parent(at) >= within[last-1] {
			within = append(within, 0)
		}
		within[len(within)-1] = at + 1
	}
	return within
}

func (x *Exploration) parent(at int32) int32 { return x.edges[x.nodes[at].via].from }
