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

// Round starts episodes in the idle lanes and then takes one step in each, as far
// as the limits allow. If the game or ctx ends it, the round is left to be redone.
func (l *Loop) Round(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := l.start(ctx); err != nil {
		return err
	}
	return l.step(ctx)
}

// allowed is how many lanes the budget still has a step for.
func (l *Loop) allowed() int {
	if l.lastStep() == 0 {
		return len(l.Lanes)
	}
	return int(min(int64(len(l.Lanes)), l.lastStep()-l.Counts.Steps))
}

func (l *Loop) start(ctx context.Context) error {
	wait, err := l.takeTurn()
	if wait || err != nil {
		return err
	}
	l.moving, l.resetting = l.moving[:0], l.resetting[:0]
	for i := range l.allowed() {
		lane := &l.Lanes[i]
		if lane.Playing || !l.mayStart(len(l.moving)) {
			continue
		}
		if l.moving = append(l.moving, i); !lane.Opened {
			number := l.Counts.Episodes + int64(len(l.moving))
			lane.Opened, lane.Opening = true, agent.Opening{Start: env.Start{Seed: env.EpisodeSeed(l.options.Seed, l.options.Purpose, number)}}
			if starter := l.options.Starter; starter != nil {
				lane.Opening.Start.Values = starter.Draw(i, lane.Opening.Start.Seed)
			}
			if l.director != nil {
				l.director.Open(i, &lane.Opening)
			}
		}
		if lane.Opening.Restore == 0 {
			l.starts[i], l.resetting = lane.Opening.Start, append(l.resetting, i)
		} else if err == nil {
			err = l.restore(i, lane.Opening.Restore)
		}
	}
	if len(l.moving) == 0 {
		return nil
	}
	if err == nil {
		err = l.reset()
	}
	if err := l.accept(ctx, err, (*env.State).CheckStart); err != nil {
		return err
	}
	return l.takeIn(l.begin)
}

// begin takes in the start that lane i has just made.
func (l *Loop) begin(i int) error {
	l.Counts.Episodes++
	l.States[i], l.next[i] = l.next[i], l.States[i]
	lane, state := &l.Lanes[i], &l.States[i]
	lane.Playing, lane.Opened, lane.Episode.Lane = true, false, i
	if starter := l.options.Starter; starter != nil {
		defer func() { starter.Begin(i, lane.Episode.Start) }()
	}
	if kept := l.Bookmarks[lane.Opening.Restore]; kept != nil {
		lane.Episode.continueFrom(&kept.Episode)
		lane.Episode.Number = l.Counts.Episodes
		l.Counts.Restored++
		return l.charge()
	}
	state.Elapsed = 0
	lane.Episode.begin(l.Counts.Episodes, l.starts[i], state)
	return l.endIfOver(lane, state)
}

// choose has the agent act in every lane that is to move.
func (l *Loop) choose(ctx context.Context) error {
	if l.previewer != nil {
		l.previewer.Preview(l.States)
		defer l.previewer.Preview(nil)
	}
	l.moving = l.moving[:0]
	for i := range l.allowed() {
		lane := &l.Lanes[i]
		if !lane.Playing {
			continue
		}
		if err := l.direct(ctx, i); err != nil {
			return err
		}
		if lane.Direction.Abandon {
			continue
		}
		if !lane.Chosen {
			l.agent.Act(i, &l.States[i], &l.Actions[i])
		}
		lane.Chosen, l.moving = true, append(l.moving, i)
	}
	return nil
}

func (l *Loop) step(ctx context.Context) error {
	if err := l.choose(ctx); err != nil {
		return err
	}
	if err := l.accept(ctx, l.game.Step(l.moving, l.Actions, l.next), (*env.State).Check); err != nil {
		return err
	}
	for i := range l.allowed() {
		if l.Lanes[i].Direction.Abandon {
			l.moving = append(l.moving, i)
		}
	}
	return l.takeIn(l.observe)
}

// accept decides whether a move of the game counts. It counts for all lanes or for none.
func (l *Loop) accept(ctx context.Context, err error, check func(*env.State, *env.Spec) error) error {
	for _, i := range l.moving {
		if err != nil {
			break
		}
		// A scheduler that stops a job signals the system too, which is no fault of the system's.
		if err = check(&l.next[i], l.spec); l.next[i].End == env.Lost {
			err = ctx.Err()
		}
	}
	return l.settle(ctx, err)
}

// settle notes whether a call on the game went through, and blames ctx first if not.
func (l *Loop) settle(ctx context.Context, err error) error {
	if l.unsettled = err != nil; l.unsettled && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (l *Loop) takeIn(lane func(i int) error) error {
	for _, i := range l.moving {
		if err := lane(i); err != nil {
			l.spoilt = true
			return err
		}
	}
	return nil
}
