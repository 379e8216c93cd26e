package vacuum

import (
	"math"
	"slices"
)

// plan assigns the episodes that share a stairwell to distinct failures, at most one
// each, at the least cost in steps.
type plan struct {
	episodes [][]route
	// costs[k] is what it adds to find k+1 failures instead of k. It never falls with k,
	// so the plans of all stairwells can be bought from greedily.
	costs []int
}

// tally counts failures by how many steps more they take than abandoning would.
type tally []int

func (t *tally) count(costs []int, change int) {
	for _, cost := range costs {
		*t = append(*t, make(tally, max(0, cost+1-len(*t)))...)
		(*t)[cost] += change
	}
}

// affordable counts the cheapest failures that the spare steps pay for.
func (t *tally) affordable(spare int) int {
	found := 0
	for cost, bought := range *t {
		if cost > 0 {
			bought = min(bought, spare/cost)
		}
		found, spare = found+bought, spare-bought*cost
	}
	return found
}

// add takes in one more episode and updates the tally.
func (p *plan) add(routes []route, all *tally) {
	all.count(p.costs, -1)
	p.episodes = append(p.episodes, routes)
	// An episode that is of no use now cannot become useful as more arrive.
	if idle := slices.Index(p.match(), nil); idle >= 0 {
		p.episodes = slices.Delete(p.episodes, idle, idle+1)
	}
	all.count(p.costs, +1)
}

// match grows a cheapest matching by one shortest augmenting path at a time, and
// returns each episode's failure in the end.
func (p *plan) match() []*ending {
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
			return assigned
		}
		p.costs = append(p.costs, cheapest)
		for last != nil {
			taker := best[*last]
			owners[*last] = taker
			assigned[taker.episode], last = last, assigned[taker.episode]
		}
	}
}
