// Package catalog is the one place that names the systems and testers on offer.
package catalog

import (
	"context"
	"slices"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/broadcast"
	"github.com/gauntlet/gauntlet/env/cars"
	"github.com/gauntlet/gauntlet/env/cartpole"
	"github.com/gauntlet/gauntlet/env/cell"
	"github.com/gauntlet/gauntlet/env/news"
	"github.com/gauntlet/gauntlet/env/platoon"
	"github.com/gauntlet/gauntlet/env/transducer"
	"github.com/gauntlet/gauntlet/env/vacuum"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/model/automata"
)

// Systems lists the kinds of system.
var Systems = []System{
	system("vacuum", "a robot with a learned controller in a room with a stairwell", defaultVacuum, openVacuum),
	system("cell", "a production cell whose robots and carts take new roles when parts fail", cell.DefaultConfig, instant(cell.New)),
	system("pills", "a pill plant that routes recipes over one-way belts and finite stock", cell.DefaultPillsConfig, instant(cell.NewPills)),
	system("news", "a news service whose proxy fits a pool of servers to demand", news.DefaultConfig, instant(news.New)),
	system("cars", "five cars that chase each other, to be judged by requirements", cars.DefaultConfig, instant(cars.New)),
	system("automata", "your own model: communicating automata whose messages may be lost, wrong or late", automata.DefaultConfig, instant(broadcast.New)),
	system("scenario", "your own model: a Petri net, stimuli, expected adaptations and assertions", defaultScenario, openScenario),
	system("mealy", "your own Mealy machine, from a DOT file, and optionally another as its specification", func() transducer.Config { return transducer.Config{} }, instant(transducer.New)),
	system("acas", "an aircraft that your ACAS Xu networks steer, and an intruder", defaultACAS, openACAS),
	system("platoon", "electric vehicles that form platoons under adaptation rules",
		func() platoonOptions { return platoonOptions{platoon.DefaultConfig()} },
		func(ctx context.Context, options platoonOptions, lanes int) (env.Game, error) {
			return platoon.New(ctx, options.Config, lanes)
		}),
	system("grid", "power plants that regroup into virtual power plants as the weather changes", defaultGrid, openGrid),
	system("process", "your own system: any program that speaks the process protocol", defaultProcess, openProcess),
	system("vacuum-driving", "the task on which the vacuum's controller learns", vacuum.DefaultRoom,
		instant(vacuum.NewDriving)),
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
	tester("frontier", "seeks coverage by driving each measurement lower and higher than it has been", agent.DefaultFrontierConfig, agent.NewFrontier),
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

// instant adapts a system that starts at once, and so needs no context.
func instant[O any, G env.Game](open func(O, int) (G, error)) func(context.Context, O, int) (env.Game, error) {
	return func(_ context.Context, options O, lanes int) (env.Game, error) { return open(options, lanes) }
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
