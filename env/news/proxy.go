package news

import "slices"

// bugs are the defects that were found in the published proxy, F1 to F6.
type bugs struct {
	wrongIndex, ignoresSwitching, lateToggle, forgetsRunning, startsDefective, staleStatus bool
}

func bugsNamed(names []string) bugs {
	on := func(name string) bool { return slices.Contains(names, name) }
	return bugs{on("F1"), on("F2"), on("F3"), on("F4"), on("F5"), on("F6")}
}

// proxy is the mechanism under test.
type proxy struct {
	bugs
	service *service
	planner planner
	result  pool
	memory  memory
}

// memory is what the proxy carries from one step to the next.
type memory struct {
	// Polled is the servers' status at the end of the last step.
	Polled status
	// Queued servers are yet to be toggled.
	Queued set
}

// Detect compares the running pool with the best that the servers allow.
func (p *proxy) Detect() bool {
	config, now, status := p.planner.config, p.service.Pool, &p.service.Status
	best, found := p.planner.plan(p.service, 0)
	capacity, cost := config.total(now, status)
	_, leastCost := config.total(best.pool, status)
	return !found || capacity < parts*config.Demand[p.service.Level] || cost > config.Budget ||
		now.Running&status.failed()&^status[stuckOn] != 0 ||
		best.multimedia && p.service.fidelity() != high || cost > leastCost
}

// Compute plans on what the proxy believes of the servers.
func (p *proxy) Compute() (*pool, error) {
	believed, idle := *p.service, ^p.service.Pool.Running
	if p.staleStatus {
		for f, polled := range p.memory.Polled {
			believed.Status[f] = believed.Status[f]&^idle | polled&idle
		}
	}
	if p.startsDefective {
		for _, f := range [...]fault{outage, refusal, stuckOff} {
			believed.Status[f] &^= idle
		}
	}
	var asTheyAre set
	if p.ignoresSwitching {
		asTheyAre = idle
	}
	best, found := p.planner.plan(&believed, asTheyAre)
	if !found {
		return nil, nil
	}
	if p.result = best.pool; p.forgetsRunning {
		p.result.Running &= idle | believed.Status[stuckOn]
	}
	return &p.result, nil
}

// Distribute switches modes, then starts and stops servers.
func (p *proxy) Distribute(result *pool) error {
	p.service.switchModes(result.Multimedia ^ p.service.Pool.Multimedia)
	changed, failed := result.Running^p.service.Pool.Running, p.service.Status.failed()
	for server := range p.planner.config.Servers {
		if !changed.has(server) {
			continue
		}
		address := server
		if p.wrongIndex && !failed.has(server) {
			// Its place among the working servers is taken for its place among all.
			address = ((only(server) - 1) &^ failed).size()
		}
		p.memory.Queued ^= only(address)
	}
	if !p.lateToggle {
		p.flush()
	}
	return nil
}

// flush sends the queued toggles.
func (p *proxy) flush() {
	for server := range p.planner.config.Servers {
		if p.memory.Queued.has(server) {
			p.service.toggle(server)
		}
	}
	p.memory.Queued = 0
}

// endStep does the proxy's housekeeping, once clients have been served.
func (p *proxy) endStep() {
	p.flush()
	p.memory.Polled = p.service.Status
}
