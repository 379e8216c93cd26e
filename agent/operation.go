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

// Rehearsal is a [Director] of one lane that makes some of another agent's episodes lessons.
type Rehearsal struct {
	Agent
	// Share is the chance that an episode is a lesson, if there are any.
	Share float64
	rehearsalState
}

type rehearsalState struct {
	Random  *env.Random
	Lessons []Lesson
	Size    int
	Script  []env.Action
	// Rehearsed counts the episodes that were lessons.
	Rehearsed int64
}

// Past lessonsSize the oldest lessons make way. A lesson counts its actions and lessonSize more.
const lessonsSize, lessonSize = 1_000_000, 100

// NewRehearsal returns a rehearsal with no lessons yet.
func NewRehearsal(player Agent, seed int64) *Rehearsal {
	return &Rehearsal{Agent: player, rehearsalState: rehearsalState{Random: env.NewRandom(seed, "lessons")}}
}

// Add keeps a lesson.
func (r *Rehearsal) Add(lesson Lesson) {
	r.Lessons, r.Size = append(r.Lessons, lesson), r.Size+lessonSize+len(lesson.Actions)
	for r.Size > lessonsSize && len(r.Lessons) > 1 {
		r.Lessons, r.Size = r.Lessons[1:], r.Size-lessonSize-len(r.Lessons[0].Actions)
	}
}

// Open implements [Director].
func (r *Rehearsal) Open(_ int, opening *Opening) {
	if r.Script = nil; len(r.Lessons) > 0 && r.Random.Float64() < r.Share {
		lesson := r.Lessons[r.Random.IntN(len(r.Lessons))]
		opening.Start, r.Script = lesson.Start, lesson.Actions
		r.Rehearsed++
	}
}

// Direct implements [Director].
func (r *Rehearsal) Direct(int, *env.State) Direction { return Direction{} }

// Act implements [Agent].
func (r *Rehearsal) Act(lane int, state *env.State, action *env.Action) {
	if len(r.Script) > 0 && state.Allows(r.Script[0]) {
		action.CopyFrom(r.Script[0])
		r.Script = r.Script[1:]
		return
	}
	r.Script = nil
	r.Agent.Act(lane, state, action)
}

// Save implements [Agent].
func (r *Rehearsal) Save(encoder *gob.Encoder) error {
	return saved{&r.rehearsalState, r.Agent}.save(encoder)
}

// Load implements [Agent].
func (r *Rehearsal) Load(decoder *gob.Decoder) error {
	return saved{&r.rehearsalState, r.Agent}.load(decoder)
}
