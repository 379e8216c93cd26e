package distance

import (
	"fmt"
	"math"

	"github.com/gauntlet/gauntlet/env"
)

// MaxNodes bounds the states that a [FixedPoint] holds, since it keeps every pair.
const MaxNodes = 2048

// ErrTooManyStates means that they did not suffice.
var ErrTooManyStates = fmt.Errorf("more than %d states can be reached, which is the limit of fixed-point iteration; use rollouts", MaxNodes)

// FixedPoint is the exact distance, found by iterating its equation over all states that can
// be reached from those asked for. The game must be [Startable], and its observation must be
// its whole state. It reads a state's Observation and Held.
type FixedPoint struct {
	alphabet
	spec     *env.Spec
	solo     *env.Solo
	discount float64
	draws    int

	numbers map[string]int
	// edges has, for each node, what follows under each draw. The first nodes stand for the
	// symbols, and those of the endings lead to themselves.
	edges [][]edge
	// table[i][j] is the distance for j ≤ i.
	table [][]float64
}

type edge struct{ symbol, next int }

// NewFixedPoint takes over the first lane of a game. Each step's chance is stood in for by
// so many draws, which both states of a pair share.
func NewFixedPoint(game env.Game, discount float64, draws int) (*FixedPoint, error) {
	spec := game.Spec()
	if err := checkExact(spec, discount, draws); err != nil {
		return nil, err
	}
	if !Startable(spec) {
		return nil, fmt.Errorf("fixed-point iteration must start %q in any state, but not every observation field is a start field; use rollouts", spec.Name)
	}
	f := &FixedPoint{alphabet: alphabetOf(spec), spec: spec, solo: env.NewSolo(game, 0), discount: discount, draws: draws, numbers: map[string]int{}}
	for symbol := range f.size() {
		f.edges = append(f.edges, make([]edge, draws))
		for draw := range draws {
			f.edges[symbol][draw] = edge{symbol, symbol}
		}
	}
	return f, nil
}

// Profiles implements [Measure]. After an error it is of no further use.
func (f *FixedPoint) Profiles(states []State) ([]Profile, error) {
	profiles := make([]Profile, len(states))
	for i, state := range states {
		if err := state.check(f.spec); err != nil {
			return nil, err
		}
		node, err := f.explore(state.Observation, state.Held)
		if err != nil {
			return nil, err
		}
		profiles[i] = Profile{float32(node)}
	}
	f.iterate()
	return profiles, nil
}

// explore returns a state's node, and adds all that follow it.
func (f *FixedPoint) explore(observation []float64, held env.Action) (int, error) {
	key := fmt.Sprint(observation, held)
	if node, known := f.numbers[key]; known {
		return node, nil
	}
	node, edges, start := len(f.edges), make([]edge, f.draws), At(f.spec, observation, held).Start
	if node >= MaxNodes {
		return 0, ErrTooManyStates
	}
	f.numbers[key], f.edges = node, append(f.edges, edges)
	for draw := range edges {
		start.Seed = sharedSeed(draw)
		now, err := f.solo.Reset(start)
		if err != nil {
			return 0, err
		}
		if !now.Allows(held) {
			edges[draw] = edge{f.stopped(), f.stopped()}
			continue
		}
		if now, err = f.solo.Step(held); err != nil {
			return 0, err
		}
		if edges[draw].symbol = f.acted(now.SystemAction); now.End == env.Terminated {
			edges[draw].next = f.ending(f.spec, now)
		} else if edges[draw].next, err = f.explore(now.Observation, held); err != nil {
			return 0, err
		}
	}
	return node, nil
}

// iterate settles the rows of new nodes. No older node leads to one.
func (f *FixedPoint) iterate() {
	const settled = 1e-9
	first := len(f.table)
	for i := first; i < len(f.edges); i++ {
		f.table = append(f.table, make([]float64, i+1))
	}
	for change := 1.0; change > settled; {
		change = 0
		for i := first; i < len(f.edges); i++ {
			for j := range i {
				total := 0.0
				for draw, a := range f.edges[i] {
					b := f.edges[j][draw]
					if total += f.discount * f.at(a.next, b.next); a.symbol != b.symbol {
						total += 1 - f.discount
					}
				}
				total /= float64(f.draws)
				change, f.table[i][j] = max(change, math.Abs(total-f.table[i][j])), total
			}
		}
	}
}

func (f *FixedPoint) at(i, j int) float64 { return f.table[max(i, j)][min(i, j)] }

// Between implements [Measure].
func (f *FixedPoint) Between(a, b Profile) float64 { return f.at(int(a[0]), int(b[0])) }
