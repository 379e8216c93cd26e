package news

import "github.com/gauntlet/gauntlet/env/corridor"

// model is the oracle's knowledge. It tries sets of servers one by one, and shares
// with the proxy's planner only the facts of what a server answers and costs.
type model struct {
	config  *Config
	service *service
	best    goal
}

// goal is what the best pool achieves.
type goal struct {
	solvable, multimedia bool
	cost                 int
}

// update must follow each change to the environment.
func (m *model) update() { m.best = m.goalAt(int(m.service.Level)) }

func (m *model) goalAt(level int) goal {
	for _, multimedia := range [...]bool{true, false} {
		if cost := m.cheapest(level, multimedia); cost <= m.config.Budget {
			return goal{solvable: true, multimedia: multimedia, cost: cost}
		}
	}
	return goal{}
}

// cheapest is the least cost of meeting a demand, or more than the budget.
func (m *model) cheapest(level int, multimedia bool) int {
	now, status := m.service.Pool, &m.service.Status
	search := subsets{least: m.config.Budget + 1}
	missing, spent := parts*m.config.Demand[level], 0
	for i, server := range m.config.Servers {
		mode := multimedia
		if status[stuckMode].has(i) {
			mode = now.Multimedia.has(i)
		}
		capacity := m.config.answers(i, status, mode)
		spoils := multimedia && !mode && capacity > 0
		switch pinned := now.Running.has(i) && status[stuckOn].has(i); {
		case pinned && spoils:
			return search.least
		case pinned:
			missing, spent = missing-capacity, spent+server.Cost
		case !spoils && capacity > 0 && (now.Running.has(i) || !status[stuckOff].has(i)):
			search.offers[search.count] = offer{capacity, server.Cost}
			search.count++
			search.all += capacity
		}
	}
	search.try(0, missing, spent, search.all)
	return search.least
}

type offer struct{ capacity, cost int }

type subsets struct {
	offers            [maxServers]offer
	count, all, least int
}

// try takes or leaves each offer from next on, which together have the capacity left.
func (s *subsets) try(next, missing, spent, left int) {
	switch {
	case spent >= s.least || left < missing:
	case missing <= 0:
		s.least = spent
	default:
		offer := s.offers[next]
		s.try(next+1, missing-offer.capacity, spent+offer.cost, left-offer.capacity)
		s.try(next+1, missing, spent, left-offer.capacity)
	}
}

func (m *model) Installed() *pool { return &m.service.Pool }
func (m *model) Solvable() bool   { return m.best.solvable }

func (m *model) Check(p *pool) corridor.Violation {
	now, status := m.service.Pool, &m.service.Status
	capacity, cost := m.config.total(*p, status)
	started, stopped := p.Running&^now.Running, now.Running&^p.Running
	broken := ""
	switch {
	case p.Running&status.failed()&^(now.Running&status[stuckOn]) != 0:
		broken = "a failed server runs"
	case started&status[stuckOff]|stopped&status[stuckOn]|(p.Multimedia^now.Multimedia)&status[stuckMode] != 0:
		broken = "a stuck server must change"
	case cost > m.config.Budget:
		broken = "over budget"
	case capacity < parts*m.config.Demand[m.service.Level]:
		broken = "too little capacity"
	case m.best.multimedia && p.Running&^status.failed()&^p.Multimedia != 0:
		broken = "text where multimedia is possible"
	case cost > m.best.cost:
		broken = "a cheaper pool would do"
	}
	return corridor.Violation{Constraint: broken}
}

func (m *model) Differs(computed *pool) corridor.Violation {
	now := m.service.Pool
	switch idle, extra := computed.Running&^now.Running, now.Running&^computed.Running; {
	case idle != 0 && extra != 0:
		return corridor.Violation{Constraint: "other servers run"}
	case idle != 0:
		return corridor.Violation{Constraint: "a server was not started"}
	case extra != 0:
		return corridor.Violation{Constraint: "a server too many runs"}
	case now.Multimedia != computed.Multimedia:
		return corridor.Violation{Constraint: "a server is in the wrong mode"}
	}
	return corridor.Violation{}
}
