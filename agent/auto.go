package agent

import (
	"cmp"
	"encoding/gob"
	"reflect"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/policy"
)

// AutoConfig sets up an [Auto].
type AutoConfig struct {
	FuzzerConfig `yaml:",inline"`
	Model        ModelConfig `yaml:"model" help:"its model of the system"`
	ThriftAfter  int64       `yaml:"thrift_after" min:"1" help:"the steps after which costly players must find more than cheap ones to keep playing"`
}

// ModelConfig sets up the model of the system that [Auto] plans in.
type ModelConfig struct {
	Hidden       []int   `yaml:"hidden" min:"1" max:"65536" help:"the widths of the hidden layers"`
	LearningRate float64 `yaml:"learning_rate" above:"0" help:"Adam's step size"`
	Batch        int     `yaml:"batch" min:"16" max:"1000000" help:"remembered steps in one update"`
	Updates      int     `yaml:"updates" min:"1" max:"1000" help:"updates after each step"`
}

// DefaultAutoConfig needs no tuning.
func DefaultAutoConfig() AutoConfig {
	return AutoConfig{Model: ModelConfig{Hidden: []int{64, 64}, LearningRate: 0.006, Batch: 128, Updates: 2}, ThriftAfter: 30_000}
}

// Auto is the default tester. Each episode goes to one of its players, whichever has
// lately found the most new risk for its steps, and all learn from every step:
//
//   - a planner, which looks ahead in a learned model for failures unlike the known ones;
//   - a [DFP], which needs no model and so copes with long, chaotic episodes;
//   - a [Fuzzer], which needs no pattern at all;
//   - a scout, which seeks what the system has not yet been through.
//
// In long runs [thrift] hands most episodes to a far cheaper [hunter].
// Until something fails, a falsifier takes most episodes of a system with real-valued actions and a margin.
type Auto struct {
	objective *Objective
	planning  *planning
	futures   *DFP
	fuzzer    *Fuzzer
	scout     *scout
	thrift    *thrift
	falsifier *falsifier
	// kept is the policy in Kept, or nil.
	kept policy.Policy
	autoState
}

type autoState struct {
	Players bandit
	// Records counts each player's failing episodes, to tell whose policy to keep.
	Records   [byFrozenPlanner + 1]record
	Lanes     []turn
	Thrift    thriftState
	Falsifier falsifierState
	Kept      keptState
}

// turn is a lane's episode.
type turn struct {
	Player        player
	Begun, Failed bool
}

// NewAuto returns a tester that knows nothing yet. A game with rewards of its own has
// nothing to break, and gets a [DQN].
func NewAuto(config AutoConfig, setup Setup) (Agent, error) {
	if err := setting.Check(config); err != nil {
		return nil, err
	}
	const onlyDQN = "does not apply to a system with rewards of its own, where auto is dqn"
	switch defaults := DefaultAutoConfig(); {
	case !setup.Spec.Rewarded:
	case !reflect.DeepEqual(config.Model, defaults.Model):
		return nil, setting.Errorf("model", onlyDQN)
	case config.ThriftAfter != defaults.ThriftAfter:
		return nil, setting.Errorf("thrift_after", onlyDQN)
	default:
		return NewDQN(DefaultDQNConfig(), setup)
	}
	setup.Objective = setup.objective()
	a := &Auto{objective: setup.Objective, scout: newScout(config.FuzzerConfig, setup), autoState: autoState{Lanes: make([]turn, setup.Lanes)}}
	a.Players = a.newPlayers()
	var errs [4]error
	a.planning, errs[0] = newPlanning(config.Model, setup)
	a.futures, errs[1] = newSmallDFP(setup)
	a.fuzzer, errs[2] = NewFuzzer(config.FuzzerConfig, setup)
	a.thrift, errs[3] = newThrift(config.ThriftAfter, &a.Thrift, setup)
	a.falsifier = newFalsifier(a.fuzzer, &a.Falsifier, setup)
	return a, cmp.Or(errs[:]...)
}

func newSmallDFP(setup Setup) (*DFP, error) {
	config, spec := DefaultDFPConfig(), *setup.Spec
	config.Hidden = []int{64, 64}
	// Outputs for each of very many actions would take more time than the other players do.
	const many = 64
	if len(spec.Actions.Names) > many {
		spec.Actions = *policy.Described(&spec.Actions)
	}
	setup.Spec = &spec
	return NewDFP(config, setup)
}

// Open implements [Director].
func (a *Auto) Open(lane int, opening *Opening) {
	if a.thrift.open(lane) == byHunter {
		return
	}
	turn := &a.Lanes[lane]
	if turn.Begun {
		const kept = 0.995
		a.Records[turn.Player].add(turn.Failed, kept)
	}
	a.falsifier.close(lane, turn.Player)
	a.futures.interrupt(lane)
	a.planning.Memos[lane].Clear()
	turn.Begun, turn.Failed = false, false
	if a.fuzzesFirst() {
		a.Thrift.Lanes[lane], turn.Player = inHaste, byFuzzer
		a.fuzzer.Open(lane, opening)
		return
	}
	if before, resumes := a.scout.resumes(lane, opening); resumes {
		a.fuzzer.watch(lane, opening.Start)
		a.fuzzer.Lanes[lane].Attempt.copyFrom(before)
		a.pay(byScout, 0)
		return
	}
	if a.falsifier.open(lane, opening) {
		turn.Player = byFuzzer
		return
	}
	if turn.Player = player(a.Players.choose(a.mayPlay)); turn.Player == byScout {
		a.scout.open(lane)
	}
	// Avoiding known failures makes the planner look weaker than its frozen policy is.
	if turn.Player == byPlanner && a.planning.Random.IntN(4) == 0 && a.surest() != byPlanner {
		turn.Player = byFrozenPlanner
	}
	if turn.Player == byFuzzer {
		a.fuzzer.Open(lane, opening)
	} else {
		a.fuzzer.watch(lane, opening.Start)
	}
}

// fuzzesFirst holds in a seedless system until something fails. There the fuzzer returns exactly to each
// rare state that it has met, while the learners have no failure to learn from.
func (a *Auto) fuzzesFirst() bool {
	return a.scout.spec.Seedless && len(a.fuzzer.Corpus.Failing) == 0 && a.Thrift.Steps < a.thrift.after
}

// Direct implements [Director].
func (a *Auto) Direct(lane int, state *env.State) (direction Direction) {
	if a.thrift.hunts(lane) {
		return a.thrift.direct(lane, state)
	}
	turn := &a.Lanes[lane]
	switch turn.Player {
	case byScout:
		direction = a.scout.direct(lane, state, &a.fuzzer.Lanes[lane].Attempt)
	case byPlanner:
		direction.Abandon = a.planning.direct(lane, state)
	}
	if direction.Abandon {
		// An episode that was given up says nothing of how a frozen policy would have done.
		turn.Begun = turn.Failed
		a.pay(turn.Player, 0)
		a.thrift.pay(lane, 0, 0)
	}
	return direction
}

// Act implements [Agent].
func (a *Auto) Act(lane int, state *env.State, action *env.Action) {
	if a.thrift.hunts(lane) {
		a.thrift.hunter.actor.Act(lane, state, action)
		return
	}
	switch a.Lanes[lane].Player {
	case byFuzzer:
		a.fuzzer.Act(lane, state, action)
	case byFutures:
		a.futures.Act(lane, state, action)
	case byScout:
		a.scout.act(lane, state, action)
	case byPlanner:
		action.CopyFrom(a.planning.Chosen[lane])
	case byFrozenPlanner:
		frozen := a.planning.policy()
		frozen.Plan(&frozen.Aim, state, &a.planning.Memos[lane], a.planning.Random.Rand, action)
	}
}

// Observe implements [Agent].
func (a *Auto) Observe(step *Step) error {
	if a.objective.takesTurns() {
		a.Kept.observe(step, a.objective)
	}
	a.falsifier.settle(step)
	if a.thrift.observe(step); a.thrift.hunts(step.Lane) {
		return a.thrift.hunter.observe(step)
	}
	if turn := &a.Lanes[step.Lane]; step.To.End != env.Lost {
		turn.Begun, turn.Failed = true, turn.Failed || a.objective.Gain(step, 0) > 0
		if a.falsifier.observe(step); !a.Falsifier.Lanes[step.Lane].Own {
			a.pay(turn.Player, a.objective.Gain(step, a.objective.NoveltyOr(1)))
		}
	}
	err := a.fuzzer.Observe(step)
	if a.Thrift.Lanes[step.Lane] == inFull {
		err = cmp.Or(err, a.futures.Observe(step), a.planning.observe(step))
	}
	a.scout.observe(step, a.Lanes[step.Lane].Player == byScout, a.fuzzer.rarity)
	return err
}

// Adapt implements [Adapter].
func (a *Auto) Adapt(relearned bool) error {
	a.planning.adapt(relearned)
	a.falsifier.begin()
	a.Players, a.Records = a.newPlayers(), [len(a.Records)]record{}
	a.Kept, a.kept = keptState{}, nil
	for i := range a.Lanes {
		a.Lanes[i].Begun, a.scout.Trips[i].Dive.Under = false, false
	}
	return cmp.Or(a.fuzzer.Adapt(relearned), a.futures.Adapt(relearned), a.thrift.adapt(relearned))
}

// Policy implements [Agent].
func (a *Auto) Policy() policy.Policy {
	if a.keptIsBetter() {
		return a.kept
	}
	if a.hunterIsSurest() {
		return a.thrift.hunter.actor.Policy()
	}
	switch surest := a.surest(); {
	case surest == byFuzzer || a.scoutIsAlone():
		return a.fuzzer.Policy()
	case surest == byFutures:
		return a.futures.Policy()
	}
	return a.planning.policy()
}

// Progress implements [Agent]. It is that of the model.
func (a *Auto) Progress() Progress { return a.planning.model.Progress }

func (a *Auto) state() saved {
	return saved{&a.autoState, a.fuzzer, a.futures, &a.planning.planningState, a.planning.model, &a.scout.scoutState, a.thrift}
}

// Save implements [Agent].
func (a *Auto) Save(encoder *gob.Encoder) error { return a.state().save(encoder) }

// Load implements [Agent].
func (a *Auto) Load(decoder *gob.Decoder) error {
	defer a.planning.ready()
	a.Players, a.Falsifier = bandit{}, falsifierState{Random: a.Falsifier.Random, Lanes: a.Falsifier.Lanes}
	a.Kept = keptState{}
	if err := a.state().load(decoder); err != nil {
		return err
	}
	return a.openKept()
}
