package mutation

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/bitset"
)

// These bound, roughly, the bytes of steps that a scorer keeps.
const remembered, rememberedInPassing, bytesPerStep = 96 << 20, 8 << 20, 300

// Node is a state of the system. Sequences that reach the same snapshot share a node.
type Node struct {
	snapshot string
	legal    bitset.Set
	steps    []*Step
	// Without snapshots the way to a node is by replaying: start, then each step's action.
	start env.Start
	via   *Step
}

// Allows reports whether an action is legal here.
func (n *Node) Allows(action env.Action) bool { return len(n.legal) == 0 || n.legal.Has(action.Index) }

// Step is what an action did at a node.
type Step struct {
	Action env.Action
	// Next is nil if the episode ended.
	Next *Node
	// Labels index the spec's.
	Labels []int
	// Failed means that the oracle reported a failure.
	Failed bool

	adapted bool
	from    *Node
	effect  uint64
	// passed holds the mutants that could have acted.
	passed bitset.Set
	// mutated holds the same action's steps with mutants switched on.
	mutated []variant
}

type variant struct {
	on   mutant
	step *Step
}

// mutant is one or two of the spec's mutants, with none for the rest.
type mutant [2]int32

const none = -1

var original = mutant{none, none}

func single(index int) mutant { return mutant{int32(index), none} }

type root struct {
	start env.Start
	on    mutant
	node  *Node
}

// Start returns the node at which the original's episodes begin.
func (s *Scorer) Start(start env.Start) (*Node, error) { return s.root(start, original) }

// Step returns what the original does with a legal action. Only the first time costs a system step.
func (s *Scorer) Step(from *Node, action env.Action) (*Step, error) {
	return s.plain(from, action, original)
}

func (s *Scorer) root(start env.Start, on mutant) (*Node, error) {
	for _, r := range s.roots[start.Seed] {
		if r.on == on && maps.Equal(r.start.Values, start.Values) {
			return r.node, nil
		}
	}
	state, err := s.reset(start, on)
	if err != nil {
		return nil, err
	}
	node, err := s.arrive(state, start, nil)
	if err == nil {
		s.roots[start.Seed] = append(s.roots[start.Seed], root{start, on, node})
	}
	return node, err
}

// plain is the step in which no mutant acts. The node was reached with history switched on.
func (s *Scorer) plain(from *Node, action env.Action, history mutant) (*Step, error) {
	for _, step := range from.steps {
		if step.Action.Index == action.Index && slices.Equal(step.Action.Vector, action.Vector) {
			return step, nil
		}
	}
	if !s.spec.Actions.Has(action) || !from.Allows(action) {
		return nil, ErrIllegal
	}
	step, err := s.take(from, env.Action{Index: action.Index, Vector: slices.Clone(action.Vector)}, history, original)
	if err == nil {
		from.steps = append(from.steps, step)
	}
	return step, err
}

// mutate is a plain step with mutants switched on. One whose point is not passed changes
// nothing, so it is left out, and many mutants share a step.
func (s *Scorer) mutate(plain *Step, on mutant) (*Step, error) {
	first, second := int(on[0]), int(on[1])
	if second != none && !plain.passed.Has(first) {
		first, second = second, first
	}
	if !plain.passed.Has(first) {
		return plain, nil
	}
	step, err := s.variant(plain, on, single(first))
	if err != nil || second == none || !step.passed.Has(second) {
		return step, err
	}
	return s.variant(plain, on, on)
}

func (s *Scorer) variant(plain *Step, history, on mutant) (*Step, error) {
	for _, known := range plain.mutated {
		if known.on == on {
			return known.step, nil
		}
	}
	step, err := s.take(plain.from, plain.Action, history, on)
	if err == nil {
		plain.mutated = append(plain.mutated, variant{on, step})
	}
	return step, err
}

// take has the system itself take a step.
func (s *Scorer) take(from *Node, action env.Action, history, on mutant) (*Step, error) {
	if err := s.goTo(from, history); err != nil {
		return nil, err
	}
	state, err := s.step(action, on)
	if err != nil {
		return nil, err
	}
	step := &carve(&s.spareSteps, 1)[0]
	step.Action, step.from, step.Failed, step.passed = action, from, len(state.Failures) > 0, carve(&s.spareWords, len(s.unlabelled))
	copy(step.passed, s.unlabelled)
	step.effect, step.adapted = s.effect(state)
	if on == original {
		step.Labels = carve(&s.spareLabels, len(state.Labels))
		copy(step.Labels, state.Labels)
	}
	for _, label := range state.Labels {
		if index := s.points[label]; index != none {
			step.passed.Add(index)
		}
	}
	if s.kept += bytesPerStep; state.End == env.Running {
		step.Next, err = s.arrive(state, from.start, step)
	}
	return step, err
}

// arrive returns the node at which the system stands.
func (s *Scorer) arrive(state *env.State, start env.Start, via *Step) (node *Node, err error) {
	var snapshot []byte
	if s.spec.Snapshots {
		if snapshot, err = s.game.Snapshot(s.lane); err != nil {
			return nil, err
		}
		node, via = s.nodes[string(snapshot)], nil
	}
	if node == nil {
		node = &Node{snapshot: string(snapshot), legal: carve(&s.spareWords, bitset.Words(len(state.Mask))), start: start, via: via}
		for action, legal := range state.Mask {
			if legal {
				node.legal.Add(action)
			}
		}
		if s.spec.Snapshots {
			s.nodes[node.snapshot] = node
			s.kept += 2 * len(snapshot)
		}
	}
	s.at = node
	return node, nil
}

func (s *Scorer) goTo(node *Node, history mutant) error {
	switch {
	case s.at == node:
		return nil
	case s.spec.Snapshots:
		return s.restore(node)
	case node.via == nil:
		_, err := s.reset(node.start, history)
		return err
	}
	if err := s.goTo(node.via.from, history); err != nil {
		return err
	}
	state, err := s.step(node.via.Action, history)
	if err != nil {
		return err
	}
	if effect, _ := s.effect(state); effect != node.via.effect {
		return fmt.Errorf("%w, or a mutant acts in a step without its label", ErrUnrepeatable)
	}
	return nil
}

// tidy forgets all steps once there are too many. Nodes that callers hold stay usable.
func (s *Scorer) tidy() {
	if s.kept > s.room {
		clear(s.roots)
		clear(s.nodes)
		s.kept, s.at, s.spareSteps = 0, nil, nil
	}
}

// carve takes zeroed items from a block, since allocating each would cost as much as a step.
func carve[T any](block *[]T, count int) []T {
	if len(*block) < count {
		*block = make([]T, max(count, 256))
	}
	items := (*block)[:count:count]
	*block = (*block)[count:]
	return items
}
