// Package cell simulates two self-organising production lines from Eberhardinger (2018):
// a cell of robots and carts, and a pill plant of stations and one-way belts.
//
// Both run on roles. A role tells an agent whom to take a workpiece from, which steps of
// a task to apply and whom to hand it to, and each task needs an unbroken chain of them.
// In a step the tester causes or repairs one fault, the workpieces move on, and then the
// mechanism may detect a broken role, compute new chains and distribute them, under the
// eyes of the corridor oracle. Nothing is left to chance: the actions decide an episode.
//
// The code says robot for a station and cart for a belt, which is a cart with one route.
package cell

import (
	"iter"
	"math/bits"
)

// The limits. The first two let a set of agents, or of steps, fit in a word.
const (
	maxAgents     = 64
	maxSteps      = 16
	maxTasks      = 8
	maxTools      = 1024
	maxRoutes     = 1024
	maxWorkpieces = 100
)

// agent numbers the robots and then the carts.
type agent uint8

const nobody agent = 255

// set holds agents.
type set uint64

// only is empty for nobody.
func only(a agent) set         { return 1 << a }
func (s set) has(a agent) bool { return s&only(a) != 0 }
func (s set) first() agent     { return agent(bits.TrailingZeros64(uint64(s))) }
func (s set) size() int        { return bits.OnesCount64(uint64(s)) }

func (s set) all() iter.Seq[agent] {
	return func(yield func(agent) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// plant is what never changes about a production line.
type plant struct {
	name   string
	agents []string
	robots int
	tools  []tool
	routes []route
	// oneWay marks the pill plant, whose carts are belts.
	oneWay bool
	// The first task is always in production. The tester orders the others.
	tasks []task

	// The rest is worked out by wire.
	faults     []fault
	trips      []*route
	neighbours []set
	// allSteps and longestTask count steps.
	allSteps, longestTask int
}

// noFault is the fault of a tool that cannot break, such as produce.
const noFault = -1

type tool struct {
	robot      agent
	capability string
	breaks     bool
	// stock is zero for a tool that uses nothing up.
	stock int32
	fault int
}

type route struct {
	cart, from, to agent
	// agents holds those three.
	agents set
	fault  int
}

func newRoute(cart, from, to int) route {
	r := route{cart: agent(cart), from: agent(from), to: agent(to)}
	r.agents = only(r.cart) | only(r.from) | only(r.to)
	return r
}

type task struct {
	name  string
	steps []step
	// batch is the number of workpieces in an order.
	batch int32
}

type step struct {
	capability string
	amount     int32
	// tools lists those that have the capability.
	tools []int
}

func (p *plant) isRobot(a agent) bool { return int(a) < p.robots }
func (p *plant) everyone() set        { return 1<<len(p.agents) - 1 }

// trip numbers the ways for a cart to go from one robot to another.
func (p *plant) trip(cart, from, to agent) int {
	return ((int(cart)-p.robots)*p.robots+int(from))*p.robots + int(to)
}

// routeOf returns the route, as built, that leads a role's agent from its sender to its
// receiver, or nil.
func (p *plant) routeOf(r *role) *route {
	if p.isRobot(r.agent) || !p.isRobot(max(r.sender, r.receiver)) {
		return nil
	}
	return p.trips[p.trip(r.agent, r.sender, r.receiver)]
}

// wire completes a plant whose parts are all listed.
func (p *plant) wire() *plant {
	p.neighbours = make([]set, len(p.agents))
	for _, r := range p.routes {
		p.neighbours[r.cart] |= only(r.from) | only(r.to)
		p.neighbours[r.from] |= only(r.cart)
		p.neighbours[r.to] |= only(r.cart)
	}
	p.listFaults()
	p.trips = make([]*route, (len(p.agents)-p.robots)*p.robots*p.robots)
	for i, r := range p.routes {
		if p.trips[p.trip(r.cart, r.from, r.to)] = &p.routes[i]; !p.oneWay {
			p.trips[p.trip(r.cart, r.to, r.from)] = &p.routes[i]
		}
	}
	for _, task := range p.tasks {
		p.allSteps, p.longestTask = p.allSteps+len(task.steps), max(p.longestTask, len(task.steps))
		for s := range task.steps {
			for t, tool := range p.tools {
				if step := &task.steps[s]; tool.capability == step.capability {
					step.tools = append(step.tools, t)
				}
			}
		}
	}
	return p
}
