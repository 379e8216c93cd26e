package news

// planner finds the cheapest adequate pool as a knapsack over the budget.
type planner struct {
	config *Config
	// within holds, for each amount, the servers with the most capacity that it buys.
	within []purchase
}

type purchase struct {
	servers        set
	capacity, kept int
}

// beats prefers, of equal capacities, the one that starts fewer servers.
func (p purchase) beats(other purchase) bool {
	return p.capacity > other.capacity || p.capacity == other.capacity && p.kept > other.kept
}

type plan struct {
	pool       pool
	multimedia bool
}

func newPlanner(config *Config) planner {
	_, everything := config.whole()
	return planner{config: config, within: make([]purchase, min(config.Budget, everything)+1)}
}

// plan falls back to text if it must. Servers in asTheyAre count only if they are
// in the right mode already.
func (p *planner) plan(s *service, asTheyAre set) (plan, bool) {
	if best, found := p.planFor(s, ^set(0), asTheyAre); found {
		return plan{best, true}, true
	}
	best, found := p.planFor(s, 0, asTheyAre)
	return plan{pool: best}, found
}

// planFor wants multimedia from all servers or from none.
func (p *planner) planFor(s *service, wanted, asTheyAre set) (pool, bool) {
	now, status := s.Pool, &s.Status
	modes := wanted&^status[stuckMode] | now.Multimedia&status[stuckMode]
	textOnly := wanted &^ modes &^ status.failed()
	pinned := now.Running & status[stuckOn]
	capacity, cost := p.config.total(pool{pinned, modes}, status)
	if pinned&textOnly != 0 || cost > p.config.Budget {
		return pool{}, false
	}
	unavailable := pinned | textOnly | status.failed() | status[stuckOff]&^now.Running | asTheyAre&(now.Multimedia^wanted)
	within := p.within[:min(len(p.within), p.config.Budget-cost+1)]
	clear(within)
	for i, server := range p.config.Servers {
		if unavailable.has(i) {
			continue
		}
		adds, keeps := p.config.answers(i, status, modes.has(i)), (now.Running & only(i)).size()
		for amount := len(within) - 1; amount >= server.Cost; amount-- {
			rest := within[amount-server.Cost]
			if with := (purchase{rest.servers | only(i), rest.capacity + adds, rest.kept + keeps}); with.beats(within[amount]) {
				within[amount] = with
			}
		}
	}
	for _, bought := range within {
		if capacity+bought.capacity >= parts*p.config.Demand[s.Level] {
			running := pinned | bought.servers
			return pool{Running: running, Multimedia: modes&running | now.Multimedia&^running}, true
		}
	}
	return pool{}, false
}
