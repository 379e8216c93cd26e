package vacuum

import "math"

// plan assigns the episodes that share a stairwell to distinct failures, at most one
// each, at the least cost in steps.
type plan struct {
	episodes [][]route
	// costs[k] is what it adds to find k+1 failures instead of k. It never falls with k,
	// so the plans of all stairwells can be bought from greedily.
	costs []int
}

// add takes in one more episode and updates the tally of costs.
func (p *plan) add(routes []route, tally []int) {
	count := func(change int) {
		for _, cost := range p.costs {
			if cost < len(tally) {
				tally[cost] += change
			}
		}
	}
	count(-1)
	p.episodes = append(p.episodes, routes)
	p.match()
	count(+1)
}

// match grows a cheapest matching by one shortest augmenting path at a time.
func (p *plan) match() {
	type link struct{ episode, cost, total int }
	owners := map[ending]link{}
	assigned := make([]*ending, len(p.episodes))
	p.costs = p.costs[:0]
	for {
		// Bellman-Ford, since taking a failure from its owner refunds that owner's steps.
		best := map[ending]link{}
		var last *ending
		for improved := true; improved; {
			improved = false
			for episode, routes := range p.episodes {
				before := 0
				if held := assigned[episode]; held != nil {
					taker, taken := best[*held]
					if !taken {
						continue
					}
					before = taker.total - owners[*held].cost
				}
				for _, r := range routes {
					offer := link{episode, r.steps - 1, before + r.steps - 1}
					if old, reached := best[r.ending]; !reached || offer.total < old.total {
						best[r.ending], improved = offer, true
					}
				}
			}
		}
		cheapest := math.MaxInt
		for end, offer := range best {
			if _, owned := owners[end]; !owned && offer.total < cheapest {
				cheapest, last = offer.total, &end
			}
		}
		if last == nil {
			return
		}
		p.costs = append(p.costs, cheapest)
		for last != nil {
			taker := best[*last]
			owners[*last] = taker
			assigned[taker.episode], last = last, assigned[taker.episode]
		}
	}
}
