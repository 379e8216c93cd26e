package mutation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/bitset"
)

// What can be wrong with a sequence or a system.
var (
	ErrNoMutants    = errors.New("the system declares no mutants")
	ErrIllegal      = errors.New("the action is not legal")
	ErrEnded        = errors.New("the episode has already ended")
	ErrUnrepeatable = errors.New("the system does not repeat itself with the same seed and actions")
)

// Sequence is an episode to be scored.
type Sequence struct {
	Name    string
	Start   env.Start
	Actions []env.Action
}

// Scorer scores sequences in one lane of a game, and remembers the steps that it has seen.
// Scorers of different lanes may work at the same time.
type Scorer struct {
	// SystemSteps counts the steps that the system itself took.
	SystemSteps int64

	game env.Game
	spec *env.Spec
	lane int
	solo *env.Solo
	// points has each label's mutant, or none. Unlabelled mutants may act anywhere.
	points     []int
	unlabelled bitset.Set
	adaptation int

	roots map[int64][]root
	nodes map[string]*Node
	// kept counts their bytes, which are forgotten once past room.
	kept, room int

	spareSteps  []Step
	spareWords  []uint64
	spareLabels []int

	// at is where the system stands, if that is known, and on is what is switched on.
	at    *Node
	on    mutant
	names []string

	// path is the original's run of the present sequence.
	path []*Step
	// begins has the place in path at which each mutant can first act, and met holds the
	// mutants whose points are passed in its run.
	begins []int
	met    []bitset.Set
}

// NewScorer takes over one lane of a game.
func NewScorer(game env.Game, lane int) *Scorer {
	spec := game.Spec()
	s := &Scorer{
		game: game, spec: spec, lane: lane, solo: env.NewSolo(game, lane), on: unknown, room: remembered,
		points: slices.Repeat([]int{none}, len(spec.Labels)), unlabelled: bitset.New(len(spec.Mutants)),
		adaptation: slices.Index(spec.Labels, spec.Adaptation),
		roots:      map[int64][]root{}, nodes: map[string]*Node{}, begins: make([]int, len(spec.Mutants)),
	}
	for index, name := range spec.Mutants {
		if label := slices.Index(spec.Labels, name); label >= 0 {
			s.points[label] = index
		} else {
			s.unlabelled.Add(index)
		}
		s.met = append(s.met, bitset.New(len(spec.Mutants)))
	}
	return s
}

// NewPassingScorer is [NewScorer] for sequences that come once each. They share little but their
// first steps, so it remembers much less.
func NewPassingScorer(game env.Game, lane int) *Scorer {
	s := NewScorer(game, lane)
	s.room = rememberedInPassing
	return s
}

// Path returns the original's steps along a sequence. The slice is valid until the next call
// of any method. With an error come the steps before it.
func (s *Scorer) Path(sequence Sequence) ([]*Step, error) {
	s.tidy()
	s.path = s.path[:0]
	node, err := s.Start(sequence.Start)
	if err != nil {
		return nil, err
	}
	for i, action := range sequence.Actions {
		if node == nil {
			return s.path, fmt.Errorf("step %d: %w", i+1, ErrEnded)
		}
		step, err := s.Step(node, action)
		if err != nil {
			return s.path, fmt.Errorf("step %d: %w", i+1, err)
		}
		s.path, node = append(s.path, step), step.Next
	}
	return s.path, nil
}

// Kills appends to row[:0] what a sequence does to each first-order mutant, in the spec's order.
func (s *Scorer) Kills(sequence Sequence, row []Kill) ([]Kill, error) {
	if len(s.spec.Mutants) == 0 {
		return nil, ErrNoMutants
	}
	if _, err := s.Path(sequence); err != nil {
		return nil, err
	}
	row = row[:0]
	for index, name := range s.spec.Mutants {
		begin, met := 0, s.met[index]
		for copy(met, s.unlabelled); begin < len(s.path) && !s.path[begin].passed.Has(index); begin++ {
			met.Join(s.path[begin].passed)
		}
		s.begins[index] = begin
		kill, err := s.follow(sequence.Start, single(index), begin, met)
		if err != nil {
			return nil, fmt.Errorf("with the mutant %q: %w", name, err)
		}
		row = append(row, kill)
	}
	return row, nil
}

// pairKills appends the pairs to the row that Kills has just made.
func (s *Scorer) pairKills(start env.Start, pairs [][2]int, row []Kill) ([]Kill, error) {
	for _, pair := range pairs {
		// A half whose point is never passed in the other's run leaves that run as it is.
		switch a, b := pair[0], pair[1]; {
		case !s.met[a].Has(b):
			row = append(row, row[a])
		case !s.met[b].Has(a):
			row = append(row, row[b])
		default:
			kill, err := s.follow(start, mutant{int32(a), int32(b)}, min(s.begins[a], s.begins[b]), nil)
			if err != nil {
				return nil, fmt.Errorf("with the mutants %q and %q: %w", s.spec.Mutants[a], s.spec.Mutants[b], err)
			}
			row = append(row, kill)
		}
	}
	return row, nil
}

// follow runs a mutant beside the path from a place on, and adds the points that it passes to met.
func (s *Scorer) follow(start env.Start, on mutant, begin int, met bitset.Set) (kill Kill, err error) {
	if begin == len(s.path) {
		return 0, nil
	}
	node := s.path[begin].from
	if s.unlabelled.Has(int(on[0])) || on[1] != none && s.unlabelled.Has(int(on[1])) {
		if node, err = s.root(start, on); err != nil {
			return 0, err
		}
	}
	for i := begin; i < len(s.path); i++ {
		want := s.path[i]
		step := want
		if node != want.from {
			if !node.Allows(want.Action) {
				return NewKill(i+1, Agreed), nil
			}
			if step, err = s.plain(node, want.Action, on); err != nil {
				return 0, err
			}
		}
		if step, err = s.mutate(step, on); err != nil {
			return 0, err
		}
		if met != nil {
			met.Join(step.passed)
		}
		if step.effect != want.effect {
			return NewKill(i+1, severity(want.adapted, step.adapted)), nil
		}
		node = step.Next
	}
	return 0, nil
}

// Verify runs the original against itself, from a reset and from each snapshot. Were it to
// differ, mutants would be killed by chance.
func (s *Scorer) Verify(sequence Sequence) error {
	path, err := s.Path(sequence)
	if err != nil {
		return err
	}
	if _, err := s.reset(sequence.Start, original); err != nil {
		return err
	}
	for i, step := range path {
		if err := s.repeat(step); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	for i := len(path) - 1; i >= 0 && s.spec.Snapshots; i-- {
		if err = s.restore(path[i].from); err == nil {
			err = s.repeat(path[i])
		}
		if err != nil {
			return fmt.Errorf("step %d, after restoring a snapshot: %w", i+1, err)
		}
	}
	return nil
}

func (s *Scorer) repeat(step *Step) error {
	state, err := s.step(step.Action, original)
	if err != nil {
		return err
	}
	if effect, _ := s.effect(state); effect != step.effect {
		return ErrUnrepeatable
	}
	return nil
}
