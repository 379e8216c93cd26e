// Package catalog is the one place that names the systems and testers on offer.
package catalog

import (
	"context"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/cartpole"
	"github.com/gauntlet/gauntlet/env/vacuum"
	"github.com/gauntlet/gauntlet/internal/config"
)

// Systems lists the kinds of system.
var Systems = []System{
	system("vacuum", "a robot with a learned controller in a room with a stairwell", defaultVacuum, openVacuum),
	cellSystem,
	pillsSystem,
	newsSystem,
	carsSystem,
	automataSystem,
	scenarioSystem,
	mealySystem,
	acasSystem,
	platoonSystem,
	system("grid", "power plants that regroup into virtual power plants as the weather changes", defaultGrid, openGrid),
	system("process", "your own system: any program that speaks the process protocol", defaultProcess, openProcess),
	system("vacuum-driving", "the task on which the vacuum's controller learns", vacuum.DefaultRoom,
		func(_ context.Context, room vacuum.Room, lanes int) (env.Game, error) {
			return vacuum.NewDriving(room, lanes)
		}),
	system("cartpole", "the classic balancing task, for checking a learner", none,
		func(_ context.Context, _ struct{}, lanes int) (env.Game, error) { return cartpole.New(lanes), nil }),
}

// Testers lists the kinds of tester.
var Testers = []Tester{
	tester("auto", "the default: plans for new failures in a learned model, beside three other players", agent.DefaultAutoConfig, agent.NewAuto),
	tester("random", "uniform choice among the legal actions", func() agent.RandomConfig { return agent.RandomConfig{} },
		func(_ agent.RandomConfig, setup agent.Setup) (*agent.Frozen, error) {
			return agent.NewRandom(setup), nil
		}),
	tester("fuzzer", "mutates the episodes that failed, came close or reached something new", agent.DefaultFuzzerConfig, agent.NewFuzzer),
	tester("qtable", "tabular Q-learning", agent.DefaultQTableConfig, agent.NewQTable),
	tester("dqn", "deep Q-learning: double, dueling, n-step, prioritised", agent.DefaultDQNConfig, agent.NewDQN),
	tester("dfp", "direct future prediction, whose goal can change without retraining", agent.DefaultDFPConfig, agent.NewDFP),
	tester("ppo", "proximal policy optimisation", agent.DefaultPPOConfig, agent.NewPPO),
	tester("cem", "the cross-entropy method over sequences of actions", agent.DefaultCEMConfig, agent.NewCEM),
	tester("mcts", "tree search with progressive widening, as in adaptive stress testing", agent.DefaultMCTSConfig, agent.NewMCTS),
	tester("profile", "draws legal actions by the system's nominal probabilities", func() agent.RandomConfig { return agent.RandomConfig{} },
		func(_ agent.RandomConfig, setup agent.Setup) (*agent.Frozen, error) {
			return agent.NewNominal(setup), nil
		}),
	tester("depth-first", "tries every set of faults, or else every sequence of actions", agent.DefaultSearchConfig, agent.NewDepthFirst),
	tester("boundary", "tries sets of faults by size, up to where nobody could repair the system", agent.DefaultBoundaryConfig, agent.NewBoundary),
}

// Entry describes a kind of system or tester.
type Entry struct {
	config.Kind
	Summary string
}

// System is a kind of system. Open takes what Defaults returns.
type System struct {
	Entry
	Open func(ctx context.Context, options any, lanes int) (env.Game, error)
}

// Tester is a kind of tester. New takes what Defaults returns.
type Tester struct {
	Entry
	New func(options any, setup agent.Setup) (agent.Agent, error)
}

// Outside is implemented by the options of systems that reach beyond Gauntlet, as by
// starting a program. Only a config may name those, never a case.
type Outside interface {
	// SetDir sets the folder that the program runs in.
	SetDir(dir string)
}

// Drawer is implemented by the options of systems that can be drawn as text. The
// action is the one that led to the state, or nil after a reset.
type Drawer interface {
	Draw(state *env.State, action *env.Action) string
	Legend() string
}

func none() struct{} { return struct{}{} }

func entry[O any](name, summary string, defaults func() O) Entry {
	return Entry{Kind: config.Kind{Name: name, Defaults: func() any { return new(defaults()) }}, Summary: summary}
}

func system[O any](name, summary string, defaults func() O, open func(context.Context, O, int) (env.Game, error)) System {
	return System{entry(name, summary, defaults), func(ctx context.Context, options any, lanes int) (env.Game, error) {
		return open(ctx, *options.(*O), lanes)
	}}
}

func tester[O any, A agent.Agent](name, summary string, defaults func() O, build func(O, agent.Setup) (A, error)) Tester {
	return Tester{entry(name, summary, defaults), func(options any, setup agent.Setup) (agent.Agent, error) {
		return build(*options.(*O), setup)
	}}
}

// Kinds is the catalog as the config reader needs it.
func Kinds() config.Kinds {
	kinds := config.Kinds{}
	for _, s := range Systems {
		kinds["system"] = append(kinds["system"], s.Kind)
	}
	for _, t := range Testers {
		kinds["tester"] = append(kinds["tester"], t.Kind)
	}
	return kinds
}

// Open starts the system that a decoded config chose.
func Open(ctx context.Context, choice config.Choice, lanes int) (env.Game, error) {
	return Systems[slices.IndexFunc(Systems, func(s System) bool { return s.Name == choice.Kind })].Open(ctx, choice.Options, lanes)
}

// NewTester builds the tester that a decoded config chose.
func NewTester(choice config.Choice, setup agent.Setup) (agent.Agent, error) {
	return Testers[slices.IndexFunc(Testers, func(t Tester) bool { return t.Name == choice.Kind })].New(choice.Options, setup)
}
