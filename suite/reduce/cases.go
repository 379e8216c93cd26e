package reduce

import (
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/bitset"
	"github.com/gauntlet/gauntlet/suite/labels"
)

// PoolOf makes a pool of named cases. Either all of them have labels for each step, or none has any.
func PoolOf(names []string, all []*cases.Case) *Pool {
	p, passed := &Pool{Names: names, Failures: map[int]string{}}, map[string]bool{}
	for i, c := range all {
		if p.Steps = append(p.Steps, len(c.Actions)); c.Failure != "" {
			p.Failures[i] = env.FailureTitle(c.Failure, c.Signature)
		}
		for _, step := range c.Labels {
			for _, label := range step {
				passed[label] = true
			}
		}
	}
	p.Labels, p.Vectors = slices.Sorted(maps.Keys(passed)), make([][]labels.Vector, len(all))
	positions := env.Positions(p.Labels)
	for i, c := range all {
		for _, step := range c.Labels {
			vector := bitset.New(len(p.Labels))
			for _, label := range step {
				vector.Add(positions[label])
			}
			p.Vectors[i] = append(p.Vectors[i], vector)
		}
	}
	return p
}

// Cut leaves a case its first steps.
func Cut(c *cases.Case, steps int) {
	c.Actions, c.Labels, c.Trace = c.Actions[:steps], c.Labels[:min(steps, len(c.Labels))], c.Trace[:min(steps+1, len(c.Trace))]
	maps.DeleteFunc(c.ActionNames, func(index int, _ string) bool {
		return !slices.ContainsFunc(c.Actions, func(a cases.Action) bool { return a.Index == index })
	})
}
