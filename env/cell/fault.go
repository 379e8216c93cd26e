package cell

import (
	"fmt"

	"github.com/gauntlet/gauntlet/env"
)

type faultKind uint8

const (
	brokenTool faultKind = iota
	deadRobot
	cutOffRobot
	deadCart
	blockedRoute
	faultKinds
)

// fault is a way for one part of the plant to fail.
type fault struct {
	kind faultKind
	part string
	// owner is the agent that the part belongs to, and witnesses see it fail.
	owner     agent
	witnesses set
	// index is that of the tool or the route.
	index int
}

func (p *plant) listFaults() {
	add := func(kind faultKind, part string, owner agent, witnesses set, index int) int {
		p.faults = append(p.faults, fault{kind, part, owner, witnesses | only(owner), index})
		return len(p.faults) - 1
	}
	copies := map[string]int{}
	for t := range p.tools {
		tool := &p.tools[t]
		part := p.agents[tool.robot] + " " + tool.capability
		if copies[part]++; copies[part] > 1 {
			part = fmt.Sprint(part, " ", copies[part])
		}
		if tool.fault = noFault; tool.breaks {
			tool.fault = add(brokenTool, part, tool.robot, 0, t)
		}
	}
	for a := range p.everyone().all() {
		if p.isRobot(a) {
			add(deadRobot, p.agents[a], a, p.neighbours[a], 0)
		}
		switch {
		case p.oneWay:
		case p.isRobot(a):
			add(cutOffRobot, "transport of "+p.agents[a], a, p.neighbours[a], 0)
		default:
			add(deadCart, p.agents[a], a, p.neighbours[a], 0)
		}
	}
	for i, r := range p.routes {
		part := p.agents[r.cart]
		if !p.oneWay {
			part = fmt.Sprintf("%s route %d-%d", part, r.from, r.to)
		}
		p.routes[i].fault = add(blockedRoute, part, r.cart, r.agents, i)
	}
}

func (p *plant) isStock(f fault) bool { return f.kind == brokenTool && p.tools[f.index].stock > 0 }

func (p *plant) isTransient(f fault) bool {
	return f.kind == deadRobot || f.kind == cutOffRobot || p.isStock(f)
}

// verbs names the actions that cause and clear a fault.
func (p *plant) verbs(f fault) (cause, cure string) {
	if p.isStock(f) {
		return "drain " + f.part, "refill " + f.part
	}
	return "fail " + f.part, "repair " + f.part
}

// subsumes reports whether mild does no more harm once severe is active.
func (p *plant) subsumes(severe, mild fault) bool {
	switch {
	case severe.kind == brokenTool || severe.kind == blockedRoute || severe == mild:
		return false
	case mild.kind == blockedRoute:
		return p.routes[mild.index].agents.has(severe.owner)
	}
	return severe.kind == deadRobot && mild.owner == severe.owner
}

func (p *plant) faultModel(repairable func(fault) bool) []env.Fault {
	model := make([]env.Fault, len(p.faults))
	for i, f := range p.faults {
		cause, cure := p.verbs(f)
		if model[i].Action = cause; repairable(f) {
			model[i].Repair = cure
		}
		for _, mild := range p.faults {
			if p.subsumes(f, mild) {
				name, _ := p.verbs(mild)
				model[i].Subsumes = append(model[i].Subsumes, name)
			}
		}
	}
	return model
}

// needs lists the capabilities of the standing task, each with the tools that have it.
func (p *plant) needs() []env.Need {
	var needs []env.Need
	listed := map[string]bool{}
	for _, step := range p.tasks[0].steps {
		if listed[step.capability] {
			continue
		}
		listed[step.capability] = true
		need := env.Need{Name: step.capability}
		for _, t := range step.tools {
			var stoppers []string
			for i, f := range p.faults {
				if i == p.tools[t].fault || f.kind == deadRobot && f.owner == p.tools[t].robot {
					name, _ := p.verbs(f)
					stoppers = append(stoppers, name)
				}
			}
			need.Providers = append(need.Providers, stoppers)
		}
		needs = append(needs, need)
	}
	return needs
}
