// Package train has the one loop in which an agent plays a game, whether to learn or
// to be judged, and the checkpoints from which that loop resumes.
package train

import (
	"cmp"
	"context"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/env"
)

// Options says how long to play and what to keep. A limit of zero is no limit.
type Options struct {
	Seed    int64
	Purpose env.Purpose

	// Lanes, if set, is how many of the game's lanes play.
	Lanes int

	Steps, Episodes int64
	StopAtFailure   bool
	// Objective, if set, says which failures count as sought. By default all do.
	Objective *agent.Objective

	// Starter, if set, gives each episode its start values.
	Starter *agent.Starter

	// Cases, if set, is offered each distinct failure.
	Cases *cases.Store
	// Recorder, if set, is given every episode, and metrics every MetricsEvery steps.
	Recorder     Recorder
	MetricsEvery int64
	// Found, if set, is shown each failure that is new to the agent. It must copy what it keeps.
	Found func(c *cases.Case)
	// Lost, if set, is told of each lost episode.
	Lost func(episode *Episode)
}

// Recorder keeps a run's data. It must copy what it keeps.
type Recorder interface {
	Episode(episode *Episode) error
	Metrics(metrics Metrics) error
}

// Loop moves all lanes of a game in lock step, and shows the agent their results in
// the order of the lanes, so that nothing depends on timing.
type Loop struct {
	game    env.Game
	spec    *env.Spec
	agent   agent.Agent
	options Options
	// director and previewer are the agent, if it is one.
	director  agent.Director
	previewer agent.Previewer
	loopState

	// moving lists the lanes of the present move, and resetting those of them that are reset.
	moving, resetting []int
	taken             agent.Step
	extent            env.Extent
	starts            []env.Start
	next              []env.State
	// unsettled means that the game failed part-way through a move.
	unsettled bool
	// spoilt means that a round failed part-way through being taken in.
	spoilt bool
}

// loopState is what a checkpoint holds of the loop.
type loopState struct {
	Counts Tally
	Phase  phase
	// Seen has the latest phase in which each distinct failure occurred.
	Seen      map[uint64]int
	Bookmarks map[int]*bookmark
	Interval  interval
	Lanes     []lane
	States    []env.State
	Actions   []env.Action
	// Covered says which labels some step has had. It is empty until one has any.
	Covered []bool
	// Turns is nil unless there are several margins to follow.
	Turns *agent.Turns
	// ChoosesStarts and StartMemory are set only within a checkpoint.
	ChoosesStarts bool
	StartMemory   *agent.StartMemory
}

type lane struct {
	Episode Episode
	Playing bool
	// These say that the agent has given its opening, direction or action, which the game
	// has not yet carried out. A round that is redone must not ask again.
	Opened, Directed, Chosen bool
	Opening                  agent.Opening
	Direction                agent.Direction
	// Snapshot is set only within a checkpoint.
	Snapshot []byte
}

// NewLoop returns a loop that has taken no step.
func NewLoop(game env.Game, tester agent.Agent, options Options) *Loop {
	spec, lanes := game.Spec(), cmp.Or(options.Lanes, game.Lanes())
	director, _ := tester.(agent.Director)
	previewer, _ := tester.(agent.Previewer)
	l := &Loop{
		game: game, spec: spec, agent: tester, director: director, previewer: previewer, options: options,
		loopState: loopState{
			Seen: map[uint64]int{}, Bookmarks: map[int]*bookmark{}, Lanes: make([]lane, lanes),
			States: env.NewStates(spec, lanes), Actions: env.NewActions(spec, lanes),
		},
		starts: make([]env.Start, lanes), next: env.NewStates(spec, lanes),
	}
	l.Turns = l.newTurns()
	return l
}

// Tally counts what has happened so far.
func (l *Loop) Tally() Tally { return l.Counts }

// Covers reports whether any step so far had the label.
func (l *Loop) Covers(label int) bool { return label < len(l.Covered) && l.Covered[label] }

// Blurred warns of the fields whose changes have been too fine for a network to see.
func (l *Loop) Blurred() []string { return l.extent.Blurred(l.spec) }

// Run plays until [Loop.Done] or until ctx ends, which it notices between rounds.
func (l *Loop) Run(ctx context.Context) error {
	for !l.Done() {
		if err := l.Round(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Done reports whether a limit has been reached, or the agent has nothing left to try.
func (l *Loop) Done() bool {
	tally := &l.Counts
	if search, exhaustive := l.agent.(agent.Exhaustive); exhaustive && search.Complete() {
		return true
	}
	if l.lastStep() > 0 && tally.Steps >= l.lastStep() || l.options.StopAtFailure && tally.Failures > 0 {
		return true
	}
	for i := range l.Lanes {
		if l.Lanes[i].Playing {
			return false
		}
	}
	return !l.mayStart(0)
}

func (l *Loop) mayStart(planned int) bool {
	return l.options.Episodes == 0 || l.Counts.Episodes+int64(planned) < l.options.Episodes
}
