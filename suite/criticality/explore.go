package criticality

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/model/automata"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// What keeps a system from being explored.
var (
	ErrUnfit    = errors.New("criticality needs automata, or a system with finite actions, snapshots, and mutants that are also labels")
	ErrTooLarge = errors.New("the walks and their mutants make too many moves; ask for fewer walks")
)

// aftermath is how many steps a walk is followed after a mutant has acted.
const aftermath = 3

// Explore samples the graph of a game with mutants, and counts the system steps that it took.
// At each step of a random walk, every mutant that could act does so once. A mutant named
// "FAULT COMPONENT" is that component's action; any other is a component of its own.
func Explore(ctx context.Context, game env.Game, start env.Start, walks int, seed int64) (*Graph, int64, error) {
	spec := game.Spec()
	e := &explorer{game: game, spec: spec, solo: env.NewSolo(game, 0), numbers: map[string]int32{}}
	if !spec.Snapshots || !spec.Actions.Finite() || !e.nameActions() {
		return nil, 0, ErrUnfit
	}
	e.Horizon = min(cmp.Or(spec.Horizon, mutation.WalkLength), mutation.WalkLength)
	scorer, random, sequences := mutation.NewScorer(game, 0), env.NewRandom(seed, "walks"), make([]mutation.Sequence, walks)
	for i := range sequences {
		sequences[i].Start = start
		if err := cmp.Or(ctx.Err(), scorer.Extend(&sequences[i], e.Horizon, random)); err != nil {
			return nil, 0, err
		}
	}
	// Past this line the scorer, and all that it remembers, can be freed.
	walked := scorer.SystemSteps
	state, err := e.solo.Reset(start)
	if err == nil {
		_, err = e.arrive(state)
	}
	for i := 0; i < walks && err == nil; i++ {
		if err = cmp.Or(ctx.Err(), e.follow(0, sequences[i].Actions, true)); e.steps*int64(len(e.Components)) > automata.MaxMoves*automata.MaxComponents || e.steps > automata.MaxMoves {
			err = ErrTooLarge
		}
	}
	if err != nil {
		return nil, 0, err
	}
	e.assemble()
	graph := e.Graph
	return &graph, e.steps + walked, nil
}

type explorer struct {
	Graph
	game  env.Game
	spec  *env.Spec
	solo  *env.Solo
	steps int64
	// points has each label's mutant, or none. Mutants are the first of Actions.
	points  []int32
	numbers map[string]int32
	places  []place
}

// place is a state, in which nothing is legal if the episode ended there.
type place struct {
	snapshot  []byte
	legal     []bool
	decisions []*decision
}

type decision struct {
	move
	passed   []int32
	variants []move
}

// nameActions makes an action of each mutant, and then one specified action for each component.
func (e *explorer) nameActions() bool {
	e.points = slices.Repeat([]int32{none}, len(e.spec.Labels))
	for i, name := range e.spec.Mutants {
		fault, component, named := strings.Cut(name, " ")
		if !named {
			component = name
		}
		if !slices.Contains(e.Components, component) {
			e.Components = append(e.Components, component)
		}
		e.Actions = append(e.Actions, Action{name, slices.Index(e.Components, component), cmp.Or(fault, name)})
		label := slices.Index(e.spec.Labels, name)
		if label < 0 {
			return false
		}
		e.points[label] = int32(i)
	}
	for i, component := range e.Components {
		e.Actions = append(e.Actions, Action{Name: component + " acts as specified", Component: i})
	}
	return len(e.Actions) > 0
}

func (e *explorer) arrive(state *env.State) (int32, error) {
	var at place
	if state.End == env.Running {
		snapshot, err := e.game.Snapshot(0)
		if err != nil {
			return 0, err
		}
		at = place{snapshot: snapshot, legal: state.Mask}
	}
	key := string(at.snapshot) + state.End.String()
	if _, known := e.numbers[key]; !known {
		at.legal = slices.Clone(at.legal)
		e.numbers[key], e.places = int32(len(e.places)), append(e.places, at)
	}
	return e.numbers[key], nil
}

// take has the system make a move, and returns the mutants whose points it passed.
func (e *explorer) take(from, play, mutant int32) (m move, passed []int32, err error) {
	var on env.Configuration
	if mutant != none {
		on.Mutants = e.spec.Mutants[mutant:][:1]
	}
	if err := cmp.Or(e.game.Restore(0, e.places[from].snapshot), e.game.Configure(0, on)); err != nil {
		return m, nil, err
	}
	e.steps++
	state, err := e.solo.Step(env.Action{Index: int(play)})
	if err != nil {
		return m, nil, err
	}
	for _, label := range state.Labels {
		if point := e.points[label]; point != none && !slices.Contains(passed, point) {
			passed = append(passed, point)
		}
	}
	m = move{from: from, play: play, mutated: mutant, risk: e.spec.Risk(state.Failures)}
	m.to, err = e.arrive(state)
	return m, passed, err
}

// follow records actions from a state for as long as they are legal.
func (e *explorer) follow(at int32, actions []env.Action, mutating bool) (err error) {
	for i, action := range actions {
		if legal := e.places[at].legal; legal == nil || !legal[action.Index] {
			return nil
		}
		known := slices.IndexFunc(e.places[at].decisions, func(d *decision) bool { return int(d.play) == action.Index })
		d := &decision{}
		if known >= 0 {
			d = e.places[at].decisions[known]
		} else {
			if d.move, d.passed, err = e.take(at, int32(action.Index), none); err != nil {
				return err
			}
			e.places[at].decisions = append(e.places[at].decisions, d)
		}
		for mutating && len(d.variants) < len(d.passed) {
			variant, _, err := e.take(at, d.play, d.passed[len(d.variants)])
			if err != nil {
				return err
			}
			d.variants = append(d.variants, variant)
			if err := e.follow(variant.to, actions[i+1:min(i+1+aftermath, len(actions))], false); err != nil {
				return err
			}
		}
		at = d.to
	}
	return nil
}

func (e *explorer) assemble() {
	count := 0
	for i, at := range e.places {
		for _, d := range at.decisions {
			count += 1 + len(d.variants)
		}
		e.places[i] = place{decisions: at.decisions}
	}
	e.numbers, e.moves = nil, make([]move, 0, count)
	for range e.Components {
		e.parts = append(e.parts, slices.Repeat([]int32{none}, count))
	}
	for _, at := range e.places {
		e.first = append(e.first, int32(len(e.moves)))
		for _, d := range at.decisions {
			for _, m := range append([]move{d.move}, d.variants...) {
				last := len(e.moves)
				e.moves = append(e.moves, m)
				for _, point := range d.passed {
					component := e.Actions[point].Component
					e.parts[component][last] = int32(len(e.spec.Mutants) + component)
				}
				if m.mutated != none {
					e.parts[e.Actions[m.mutated].Component][last] = m.mutated
				}
			}
		}
	}
	e.first = append(e.first, int32(len(e.moves)))
}
