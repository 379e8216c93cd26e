package catalog

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/nn"
)

// Learner is the side of a system that goes on learning between tests.
type Learner interface {
	// Task is the game in whose first lane the system learns, and who plays there.
	Task() (env.Game, agent.Agent)
	// Lesson turns a failure into an episode of the task, if there is anything to learn from it.
	Lesson(c *cases.Case) (agent.Lesson, bool)

	// Thaw lets the system learn. Freeze stops that and returns what it knows, as a file.
	Thaw() error
	Freeze() ([]byte, error)
	// Adopt returns the system to test, knowing what a file from Freeze holds.
	Adopt(file []byte) (env.Game, error)
	// File gives such a file's extension, and the key of the system section that can name it, if any.
	File() (extension, key string)
}

// ErrNotLearned blames the file that a [Learner] was to adopt.
var ErrNotLearned = errors.New("it does not hold what this system has learned")

// NewLearner returns the learning side of a system that [Open] has started.
func NewLearner(choice config.Choice, system env.Game, seed int64, backend nn.Backend) (Learner, error) {
	if options, ok := choice.Options.(*vacuumOptions); ok {
		return newVacuumLearner(options, system.Lanes(), seed, backend)
	}
	switch spec := system.Spec(); {
	case !spec.Learns:
		return nil, errors.New(`the system does not declare that it "learns"`)
	case !spec.Snapshots:
		return nil, errors.New(`the system needs "snapshots", in which what it learns is kept`)
	}
	return selfTaught{system, seed}, nil
}

// selfTaught is a system that learns by itself while it plays its own game.
type selfTaught struct {
	game env.Game
	seed int64
}

// learnedFile is what a system had learned.
type learnedFile struct {
	Version  int    `json:"version"`
	Snapshot []byte `json:"snapshot"`
}

const learnedVersion = 1

func (s selfTaught) Task() (env.Game, agent.Agent) {
	return s.game, agent.NewNominal(agent.Setup{Spec: s.game.Spec(), Seed: s.seed})
}

func (s selfTaught) Lesson(c *cases.Case) (agent.Lesson, bool) {
	lesson := agent.Lesson{Start: c.Opening(), Actions: make([]env.Action, len(c.Actions))}
	for i, action := range c.Actions {
		lesson.Actions[i].CopyFrom(env.Action(action))
	}
	return lesson, true
}

func (s selfTaught) Thaw() error { return s.game.Configure(0, env.Configuration{Learning: true}) }

func (s selfTaught) Freeze() ([]byte, error) {
	if err := s.game.Configure(0, env.Configuration{}); err != nil {
		return nil, err
	}
	snapshot, err := s.game.Snapshot(0)
	if err != nil {
		return nil, err
	}
	return json.Marshal(learnedFile{learnedVersion, snapshot})
}

func (s selfTaught) Adopt(file []byte) (env.Game, error) {
	var learned learnedFile
	if json.Unmarshal(file, &learned) != nil || learned.Version != learnedVersion {
		return nil, fmt.Errorf("%w, or a newer Gauntlet wrote it", ErrNotLearned)
	}
	for lane := range s.game.Lanes() {
		if err := s.game.Restore(lane, learned.Snapshot); err != nil {
			return nil, err
		}
	}
	return s.game, nil
}

func (s selfTaught) File() (extension, key string) { return ".json", "" }
