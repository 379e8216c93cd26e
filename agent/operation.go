package agent

import (
	"encoding/gob"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/policy"
)

// NewNominal returns the everyday surroundings of a game, which draw legal actions by
// their declared probabilities.
func NewNominal(setup Setup) *Frozen { return NewFrozen(policy.NewNominal(setup.Spec), setup.Seed) }

// Lesson leads a system back to where it failed.
type Lesson struct {
	Start env.Start
	// Actions are taken for as long as they are legal.
	Actions []env.Action
}

// Tutor is a [Director] of one lane that makes some of another agent's episodes lessons.
type Tutor struct {
	Agent
	// Share is the chance that an episode is a lesson, if there are any.
	Share float64
	tutorState
}

type tutorState struct {
	Random  *env.Random
	Lessons []Lesson
	Size    int
	Script  []env.Action
	// Rehearsed counts the episodes that were lessons.
	Rehearsed int64
}

// Past lessonsSize the oldest lessons make way. A lesson counts its actions and lessonSize more.
const lessonsSize, lessonSize = 1_000_000, 100

// NewTutor returns a tutor with no lessons yet.
func NewTutor(player Agent, seed int64) *Tutor {
	return &Tutor{Agent: player, tutorState: tutorState{Random: env.NewRandom(seed, "lessons")}}
}

// Add keeps a lesson.
func (t *Tutor) Add(lesson Lesson) {
	t.Lessons, t.Size = append(t.Lessons, lesson), t.Size+lessonSize+len(lesson.Actions)
	for t.Size > lessonsSize && len(t.Lessons) > 1 {
		t.Lessons, t.Size = t.Lessons[1:], t.Size-lessonSize-len(t.Lessons[0].Actions)
	}
}

// Open implements [Director].
func (t *Tutor) Open(_ int, opening *Opening) {
	if t.Script = nil; len(t.Lessons) > 0 && t.Random.Float64() < t.Share {
		lesson := t.Lessons[t.Random.IntN(len(t.Lessons))]
		opening.Start, t.Script = lesson.Start, lesson.Actions
		t.Rehearsed++
	}
}

// Direct implements [Director].
func (t *Tutor) Direct(int, *env.State) Direction { return Direction{} }

// Act implements [Agent].
func (t *Tutor) Act(lane int, state *env.State, action *env.Action) {
	if len(t.Script) > 0 && state.Allows(t.Script[0]) {
		action.CopyFrom(t.Script[0])
		t.Script = t.Script[1:]
		return
	}
	t.Script = nil
	t.Agent.Act(lane, state, action)
}

// Save implements [Agent].
func (t *Tutor) Save(encoder *gob.Encoder) error {
	return saved{&t.tutorState, t.Agent}.save(encoder)
}

// Load implements [Agent].
func (t *Tutor) Load(decoder *gob.Decoder) error {
	return saved{&t.tutorState, t.Agent}.load(decoder)
}
