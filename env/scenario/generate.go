package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
)

// Test is a generated episode.
type Test struct {
	Name    string
	Actions []env.Action
}

// placeOf tells the mistakes of a model apart by where they are written.
func placeOf(err error) string {
	if located, ok := errors.AsType[*config.Error](err); ok {
		return located.Key
	}
	return ""
}

// playable gives an episode without decisions the one action that the game has for it.
func (x *Exploration) playable(actions []env.Action) []env.Action {
	if len(actions) == 0 {
		return []env.Action{{Index: len(x.model.moves)}}
	}
	return actions
}

// Covering returns a shortest test of each failure, and then tests that together cover every label that
// an episode can. Each goes on to the model's end by a shortest way, so that late assertions are reached.
func (x *Exploration) Covering() (tests []Test) {
	p, covered := x.model.newPlay(), make([]bool, len(x.coveredBy))
	add := func(name string, actions []env.Action) {
		tests = append(tests, Test{name, x.playable(actions)})
		// The exploration has been this way, so no error is new.
		_ = p.begin(0)
		for _, action := range actions {
			_ = p.proceed(x.model.moves[action.Index])
		}
		for _, label := range p.labels {
			covered[label] = true
		}
	}
	for i, finding := range x.Failures {
		if finding.Decisions <= x.Horizon {
			add(fmt.Sprintf("failure-%03d", i+1), x.path(finding.edge))
		}
	}
	var labels []int
	for label, last := range x.coveredBy {
		if last >= 0 {
			labels = append(labels, label)
		}
	}
	// The deepest labels come first, since the ways to them cover many others.
	slices.SortStableFunc(labels, func(a, b int) int { return cmp.Compare(x.coveredBy[b], x.coveredBy[a]) })
	exits, failing := x.exits(), len(tests)
	for _, label := range labels {
		last := x.coveredBy[label]
		if covered[label] || len(x.path(last)) > x.Horizon {
			continue
		}
		if actions := x.finish(x.path(last), x.edges[last].to, exits); len(actions) > 0 || x.States == 0 {
			add(fmt.Sprintf("cover-%05d", len(tests)-failing+1), actions)
		}
	}
	return tests
}

// exits gives each node the first edge of a shortest way to the model's end, or 0 if there is none.
func (x *Exploration) exits() []int32 {
	exits, into := make([]int32, len(x.nodes)), make([][]int32, len(x.nodes))
	var queue []int32
	for id, e := range x.edges {
		if e.to > 0 {
			into[e.to] = append(into[e.to], int32(id))
		} else if e.to == finished {
			queue = append(queue, int32(id))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if from := x.edges[queue[0]].from; exits[from] == 0 {
			exits[from], queue = queue[0], append(queue, into[from]...)
		}
	}
	return exits
}

func (x *Exploration) finish(actions []env.Action, at int32, exits []int32) []env.Action {
	for ; at > 0 && exits[at] > 0 && len(actions) < x.Horizon; at = x.edges[exits[at]].to {
		actions = append(actions, env.Action{Index: int(x.edges[exits[at]].action)})
	}
	return actions
}

// Paths returns a test for each whole episode, depth first, and says whether most of them were all.
func (x *Exploration) Paths(most int) (tests []Test, all bool) {
	// Discarded paths count against the work too, or a model full of mistakes would never be done.
	work := 100 * most * x.Horizon
	var walk func(at int32, actions []env.Action) bool
	walk = func(at int32, actions []env.Action) bool {
		switch work--; {
		case work < 0:
			return false
		case at == discarded:
			return true
		case at < 0 || len(actions) == x.Horizon:
			if len(tests) == most {
				return false
			}
			tests = append(tests, Test{fmt.Sprintf("path-%06d", len(tests)+1), x.playable(slices.Clone(actions))})
			return true
		}
		for _, e := range x.edges[x.nodes[at].first:x.nodes[at+1].first] {
			if !walk(e.to, append(actions, env.Action{Index: int(e.action)})) {
				return false
			}
		}
		return true
	}
	all = walk(x.edges[0].to, nil)
	return tests, all
}
