package mutation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// WalkLength is the usual length of a walk: the mean of Reichstaller's (2020).
const WalkLength = 15

// redraws bounds the search for an action after which a walk can go on.
const redraws = 32

// Walks draws random walks of the original in a game's first lane. The system needs no mutants.
func Walks(ctx context.Context, game env.Game, count, length int, seed int64) ([]Sequence, error) {
	scorer, random, walks := NewPassingScorer(game, 0), env.NewRandom(seed, "walks"), make([]Sequence, count)
	for i := range walks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		walk := &walks[i]
		walk.Name = fmt.Sprintf("walk-%0*d", len(fmt.Sprint(count)), i+1)
		walk.Start.Seed = env.EpisodeSeed(seed, env.Training, int64(i))
		if err := scorer.Extend(walk, length, random); err != nil {
			return nil, fmt.Errorf("%s: %w", walk.Name, err)
		}
	}
	return walks, nil
}

// Extend adds random legal actions until a sequence has the given length or its episode ends.
// An action that would end it early without a failure is drawn again, so that walks go deep.
func (s *Scorer) Extend(sequence *Sequence, length int, random *env.Random) error {
	path, err := s.Path(*sequence)
	if err != nil {
		return err
	}
	node, err := s.Start(sequence.Start)
	if len(path) > 0 {
		node = path[len(path)-1].Next
	}
	for err == nil && node != nil && len(sequence.Actions) < length {
		var step *Step
		for range redraws {
			step, err = s.Step(node, s.Draw(node, random))
			if err != nil {
				return err
			}
			if step.Next != nil || step.Failed || len(sequence.Actions) == length-1 {
				break
			}
		}
		sequence.Actions, node = append(sequence.Actions, step.Action), step.Next
	}
	return err
}

// Draw returns one of the actions that are legal at a node, each as likely as another.
func (s *Scorer) Draw(node *Node, random *env.Random) (action env.Action) {
	for _, field := range s.spec.Actions.Box {
		action.Vector = append(action.Vector, field.Min+random.Float64()*(field.Max-field.Min))
	}
	for s.spec.Actions.Finite() {
		if action.Index = random.IntN(len(s.spec.Actions.Names)); node.Allows(action) {
			break
		}
	}
	return action
}

// Case plays a sequence on the original and records it with each step's labels. The caller
// adds the system's config.
func (s *Scorer) Case(sequence Sequence) (*cases.Case, error) {
	if _, err := s.Path(sequence); err != nil {
		return nil, err
	}
	c := cases.New(s.spec, sequence.Start)
	state, err := s.reset(sequence.Start, original)
	for i := 0; err == nil; i++ {
		c.Trace = append(c.Trace, cases.MomentOf(state))
		if i > 0 {
			s.note(c, sequence.Actions[i-1], state)
		}
		if i == len(sequence.Actions) {
			return c, nil
		}
		state, err = s.step(sequence.Actions[i], original)
	}
	return nil, err
}

func (s *Scorer) note(c *cases.Case, action env.Action, state *env.State) {
	c.Take(s.spec, action)
	if len(s.spec.Labels) > 0 {
		labels := []string{}
		for _, label := range state.Labels {
			labels = append(labels, s.spec.Labels[label])
		}
		c.Labels = append(c.Labels, labels)
	}
	if len(state.Failures) > 0 && c.Failure == "" {
		c.Note(s.spec, state.Failures[0])
	}
}

// SequenceOf returns a case's sequence, as a system numbers its actions.
func SequenceOf(name string, c *cases.Case, spec *env.Spec) (Sequence, error) {
	actions, err := c.ActionsFor(spec)
	return Sequence{Name: name, Start: c.Opening(), Actions: actions}, cmp.Or(err, c.TraceFits(spec))
}

// Walked describes recorded walks.
type Walked struct {
	Seed   int64 `json:"seed"`
	Length int   `json:"length"`
	Cases  int   `json:"cases"`
	Steps  int   `json:"steps"`
	// Failed counts the walks in which the system failed.
	Failed int `json:"failed"`
	// Labels counts those declared, and Covered has how many steps passed each one that was met.
	Labels  int            `json:"labels"`
	Covered map[string]int `json:"covered"`
}

// Add counts a walk.
func (w *Walked) Add(c *cases.Case) {
	if w.Covered == nil {
		w.Covered = map[string]int{}
	}
	w.Cases++
	if w.Steps += len(c.Actions); c.Failure != "" {
		w.Failed++
	}
	for _, label := range slices.Concat(c.Labels...) {
		w.Covered[label]++
	}
}
