package criticality

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
)

// Method is a way to choose tests.
type Method string

const (
	// Relevance covers the most relevance, counting each joint decision once.
	Relevance Method = "relevance"
	// Spread counts a mutated action's criticality only where it would show, and for less each time.
	Spread Method = "spread"
	// Random walks among the specified decisions.
	Random Method = "random"
)

// MaxSteps bounds a suite.
const MaxSteps = 100_000

// Budget bounds the number of tests and their steps in all. Zero is no bound.
type Budget struct{ Size, Steps int }

// Test is a path of specified moves from the start.
type Test []int32

// Plays lists the game's actions that make a test.
func (g *Graph) Plays(test Test) []env.Action {
	actions := make([]env.Action, len(test))
	for i, m := range test {
		actions[i].Index = int(g.moves[m].play)
	}
	return actions
}

// Derive chooses tests, until the budget is spent or nothing is left to gain. Only [Random] uses the seed.
func (v *Values) Derive(ctx context.Context, method Method, budget Budget, seed int64) ([]Test, error) {
	d := &deriver{Values: v, method: method, worth: make([]float64, len(v.moves)), weight: slices.Repeat([]float64{1}, len(v.Actions)), seen: make([]int, v.states())}
	for _, m := range v.specified() {
		d.worth[m] = v.relevance(m)
	}
	random := env.NewRandom(seed, "criticality")
	var tests []Test
	// Gains only fall, so a new test does no better than it would have when last tried.
	ceiling := math.Inf(1)
	for left := cmp.Or(budget.Steps, MaxSteps); left > 0; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var onward, afresh leg
		next := func(from int32, room int) leg {
			if method == Random {
				return d.anyLeg(from, room, random)
			}
			return d.bestLeg(from, room)
		}
		if last := len(tests) - 1; last >= 0 {
			onward = next(v.moves[tests[last][len(tests[last])-1]].to, min(left, v.Horizon-len(tests[last])))
		}
		// Where tests are counted, one is given up only when it has nothing more to gain.
		if len(tests) < cmp.Or(budget.Size, MaxSteps) && (onward.moves == nil || budget.Size == 0 && method != Random && onward.rate < ceiling) {
			afresh = next(0, min(left, v.Horizon))
			ceiling = afresh.rate
		}
		if afresh.rate > onward.rate {
			onward, tests = afresh, append(tests, nil)
		} else if onward.moves == nil {
			break
		}
		tests[len(tests)-1], left = append(tests[len(tests)-1], onward.moves...), left-len(onward.moves)
		d.cover(onward.moves)
	}
	return tests, nil
}

// leg is a stretch of a test, and what it gains with each step.
type leg struct {
	moves []int32
	rate  float64
}

type deriver struct {
	*Values
	method Method
	// worth is the relevance of each move that no test has yet, and weight what each mutated action still counts.
	worth, weight []float64

	searches int
	seen     []int
	tree     []branch
}

type branch struct {
	move, state, parent, depth int32
	gain                       float64
}

func (d *deriver) gain(m int32) float64 {
	if d.method != Spread || d.worth[m] == 0 {
		return d.worth[m]
	}
	// A trace of the whole keeps decisions without critical mutants from being left out for good.
	const trace = 1e-6
	gain := trace * d.worth[m]
	for i, variant := range d.variants(m) {
		if d.shows(m, variant) {
			gain += float64(d.weight[variant.mutated] * d.criticality(m+1+int32(i)))
		}
	}
	return gain
}

// shows reports whether a fault changes a move's outcome. If not, no test could notice it there.
func (d *deriver) shows(m int32, variant move) bool {
	return variant.to != d.moves[m].to || variant.risk != d.moves[m].risk
}

func (d *deriver) cover(moves []int32) {
	// The floor keeps weights from becoming denormal, which is slow.
	const fading, floor = 0.25, 1e-100
	for _, m := range moves {
		for _, variant := range d.variants(m) {
			if d.worth[m] > 0 && d.shows(m, variant) {
				d.weight[variant.mutated] = max(d.weight[variant.mutated]*fading, floor)
			}
		}
		d.worth[m] = 0
	}
}

// bestLeg searches breadth first for the shortest path with the most gain a step.
func (d *deriver) bestLeg(from int32, room int) (best leg) {
	const enough = 20_000
	d.searches++
	d.seen[from], d.tree = d.searches, append(d.tree[:0], branch{state: from})
	var end branch
	for i := 0; i < len(d.tree) && int(d.tree[i].depth) < room && (best.rate == 0 || len(d.tree) < enough); i++ {
		parent := d.tree[i]
		d.decisions(parent.state, func(m int32) {
			child := branch{m, d.moves[m].to, int32(i), parent.depth + 1, parent.gain + d.gain(m)}
			if rate := child.gain / float64(child.depth); rate > best.rate {
				best.rate, end = rate, child
			}
			if d.seen[child.state] != d.searches {
				d.seen[child.state], d.tree = d.searches, append(d.tree, child)
			}
		})
	}
	for ; end.depth > 0; end = d.tree[end.parent] {
		best.moves = append(best.moves, end.move)
	}
	slices.Reverse(best.moves)
	return best
}

func (d *deriver) anyLeg(from int32, room int, random *env.Random) leg {
	var choices []int32
	d.decisions(from, func(m int32) { choices = append(choices, m) })
	if room == 0 || len(choices) == 0 {
		return leg{}
	}
	return leg{[]int32{choices[random.IntN(len(choices))]}, 1}
}
