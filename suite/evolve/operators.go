package evolve

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/suite/labels"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

// rivals is how many random actions the penguin operators weigh against a tail's own.
const rivals = 4

// cross joins a's first steps to b's tail, or to a likeness of it.
func (s *Space) cross(a, b *sequence, cut int, penguin bool) *sequence {
	if a.key == b.key {
		return a
	}
	key := mix(digest(uint64(a.Start.Seed), a.Actions[:cut]), b.key)
	if penguin {
		key++
	}
	if child := s.joined[key]; child != nil {
		return child
	}
	s.own.Reseed(int64(key), "")
	if node := s.begin(a, cut); penguin {
		s.imitate(node, b, cut, s.own)
	} else {
		for _, action := range b.Actions[min(cut, len(b.Actions)):] {
			step := s.try(node, action)
			if step == nil {
				break
			}
			node = s.take(step)
		}
	}
	child := s.complete(s.own)
	s.joined[key] = child
	return child
}

// mutate changes one step. What follows is random, or else like the old tail.
func (s *Space) mutate(q *sequence, random *env.Random, penguin bool) *sequence {
	at := place(q, random)
	if node := s.stray(s.begin(q, at), random); penguin {
		s.imitate(node, q, at+1, random)
	}
	return s.complete(random)
}

func place(q *sequence, random *env.Random) int { return random.IntN(max(len(q.Actions), 1)) }

// imitate continues the draft towards a model's tail. Each step is the one that leaves the least
// dissimilarity to the tail so far.
func (s *Space) imitate(node *mutation.Node, model *sequence, from int, random *env.Random) {
	if node == nil || from >= len(model.Actions) {
		return
	}
	path, err := s.scorer.Path(model.Sequence)
	if !s.check(err) {
		return
	}
	for i, step := range path[from:] {
		mark(s.wanted[i], step)
	}
	before := 0
	for i, own := range model.Actions[from:] {
		var best *mutation.Step
		least, action := math.MaxInt, own
		// The search ends at a step that adds no dissimilarity.
		for rival := 0; rival <= rivals && least > before; rival++ {
			if step := s.try(node, action); step != nil {
				mark(s.reached[i], step)
				if d := labels.Dissimilarity(s.reached[:i+1], s.wanted[:i+1]); d < least {
					best, least = step, d
				}
			}
			action = s.scorer.Draw(node, random)
		}
		if best == nil {
			return
		}
		mark(s.reached[i], best)
		if node, before = s.take(best), least; node == nil {
			return
		}
	}
}

func mark(v labels.Vector, step *mutation.Step) {
	clear(v)
	for _, label := range step.Labels {
		v.Add(label)
	}
}

// edit replaces, inserts, deletes or moves a step, and keeps those of the later ones that are still possible.
func (s *Space) edit(q *sequence, random *env.Random) *sequence {
	at := place(q, random)
	node, rest := s.begin(q, at), q.Actions[at:]
	if node == nil {
		return q
	}
	// Most sequences have idle steps, and dropping one of those keeps an insertion from pushing out the last.
	skip := random.IntN(len(rest))
	switch random.IntN(4) {
	case 0:
		node, skip = s.stray(node, random), 0
	case 1:
		node = s.stray(node, random)
	case 2:
		skip = 0
	default:
		if step := s.try(node, rest[skip]); step != nil {
			node = s.take(step)
		}
	}
	for i, action := range rest {
		if i == skip {
			continue
		}
		if step := s.try(node, action); step != nil {
			node = s.take(step)
		}
	}
	return s.complete(random)
}
