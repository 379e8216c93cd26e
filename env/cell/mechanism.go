package cell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// bugs are the defects that can be switched on in the mechanism.
type bugs struct {
	skipsHops, oneWayRoutes, remainingSteps, shortChains, noLinkChecks, misaddressedRoles bool
	ignoresAmounts, twoWayBelts                                                           bool
}

func (p *plant) parseBugs(names []string) (bugs, error) {
	known := []string{"F1", "F2", "F4", "F5", "F6", "F7"}
	if p.oneWay {
		known = []string{"F1", "F4", "F5", "F6", "F7", "P1", "P2"}
	}
	for i, name := range names {
		cause := fmt.Sprintf("there is no bug %q here", name)
		if name == "F3" {
			cause = "the thesis's F3 lies in the input of a constraint solver, which this mechanism does without"
		}
		if !slices.Contains(known, name) {
			return bugs{}, setting.Errorf(setting.Path("bugs", i), "%s; choose from %s", cause, strings.Join(known, ", "))
		}
	}
	on := func(name string) bool { return slices.Contains(names, name) }
	return bugs{
		skipsHops: on("F1"), oneWayRoutes: on("F2"), remainingSteps: on("F4"), shortChains: on("F5"),
		noLinkChecks: on("F6"), misaddressedRoles: on("F7"), ignoresAmounts: on("P1"), twoWayBelts: on("P2"),
	}, nil
}

// The mutation operators. Each acts on the messages of one agent.
const (
	lostRequest = iota
	needlessRequest
	lostAssignment
	operators
)

var operatorNames = [operators]string{"lost-request", "needless-request", "lost-assignment"}

// mutations holds a set of agents for each operator.
type mutations [operators]set

// mechanism is the system under test: the agents' monitors, the solver, and the
// messages between them.
type mechanism struct {
	*world
	bugs
	mutants mutations
	solver  solver
	result  chains
	// damage says for each task what its monitors found.
	damage []segment

	// witnesses saw something change in this step.
	witnesses set
	activity
}

// activity is what the mechanism did in one step.
type activity struct {
	requests, involved set
	// passed holds the mutants that would have acted.
	passed mutations
	// effort counts the solver's states and the rounds of recruiting.
	effort            int
	widened, scrapped bool
}

func newMechanism(w *world, defects bugs) *mechanism {
	return &mechanism{
		world: w, bugs: defects, solver: newSolver(w, defects),
		result: newChains(w.plant), damage: make([]segment, len(w.tasks)),
	}
}

func (m *mechanism) phases(name string) corridor.Mechanism[chains] {
	phases := corridor.Mechanism[chains]{Detector: m, Computer: central{m}, Distributor: m}
	if name == "coalition" {
		phases.Computer = coalition{m}
	}
	return phases
}

// duration is the simulated time of this step's reconfiguration, in steps.
func (m *mechanism) duration() int32 {
	const effortPerStep = 32
	return int32(1 + m.effort/effortPerStep)
}

// central stops every agent and solves every task afresh.
type central struct{ *mechanism }

func (c central) Compute() (*chains, error) {
	c.involved = c.everyone()
	c.solver.limit(c.involved)
	for t, task := range c.tasks {
		if c.result[t] = c.result[t][:0]; !c.ordered[t] {
			continue
		}
		if found, err := c.solve(t, segment{-1, len(task.steps)}); !found {
			return nil, err
		}
	}
	return &c.result, nil
}
