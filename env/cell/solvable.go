package cell

// survey is what the oracle knows of the redundancy that is left.
type survey struct {
	// providers counts, for each step of each task in turn, the robots that can apply it
	// and that a workpiece with the earlier steps done can get to.
	providers []float64
	// spareProviders sums those beyond the first, over the tasks in production.
	spareProviders, openRoutes int
	solvable                   bool
	links                      []set
}

func newSurvey(p *plant) survey {
	return survey{providers: make([]float64, p.allSteps), links: make([]set, p.robots)}
}

func (m *model) Solvable() bool {
	m.refresh()
	return m.solvable
}

func (m *model) refresh() {
	if !m.changed {
		return
	}
	m.changed, m.solvable, m.spareProviders, m.openRoutes = false, true, 0, 0
	clear(m.links)
	var linked set
	for _, r := range m.routes {
		if m.isOpen(r) {
			m.openRoutes++
			linked |= only(r.from) | only(r.to)
			if m.links[r.from] |= only(r.to); !m.oneWay {
				m.links[r.to] |= only(r.from)
			}
		}
	}
	providers := m.providers
	for t, offers := range m.offers {
		reach, spare, able := linked|offers[0], 0, set(0)
		for s, offered := range offers {
			able = reach & offered
			providers[s], spare = float64(able.size()), spare+max(able.size()-1, 0)
			reach = m.closure(able, reach)
		}
		if providers = providers[len(offers):]; m.ordered[t] {
			m.solvable, m.spareProviders = m.solvable && able != 0, m.spareProviders+spare
		}
	}
}

// closure adds to robots all that they lead to in any number of trips, which is known
// to lie within a bound.
func (m *model) closure(robots, bound set) set {
	for done := set(0); done != robots && robots != bound; {
		robot := (robots &^ done).first()
		done, robots = done|only(robot), robots|m.links[robot]
	}
	return robots
}

// unreachableStep returns the first step of a task that no workpiece can get done, or -1.
func unreachableStep(p *plant, task int) int {
	m := newModel(newWorld(p))
	m.refresh()
	providers := m.providers
	for _, earlier := range p.tasks[:task] {
		providers = providers[len(earlier.steps):]
	}
	for s := range p.tasks[task].steps {
		if providers[s] == 0 {
			return s
		}
	}
	return -1
}
