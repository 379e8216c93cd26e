package corridor

// Contender is one of the mechanisms that a system can run on. A system's options offer
// them all through a method
//
//	Contenders() ([]corridor.Contender, error)
type Contender struct {
	Name string
	// Run plays so many steps of the nominal environment, through failures and unsolvable
	// states, and tells the meter. The environment must depend on the seed alone, so that
	// all contenders meet the same one.
	Run func(seed int64, steps int, meter *Meter) error
}

// Meter records one run. All times are simulated, in any one unit.
type Meter struct {
	agents           []tally
	duration         float64
	adapting         float64
	cost, worstCost  float64
	reconfigurations int
	involved         int
}

type tally struct{ adapting, quality, best float64 }

// Begin starts a run of so many agents.
func (m *Meter) Begin(agents int) { *m = Meter{agents: make([]tally, agents)} }

// Elapse adds to the run's duration, which includes the time spent reconfiguring.
func (m *Meter) Elapse(time float64) { m.duration += time }

// Reconfigure records one reconfiguration that kept the listed agents busy for a time.
// A nil list means all of them.
func (m *Meter) Reconfigure(time float64, agents []int) {
	m.reconfigurations++
	m.adapting += time
	m.each(agents, func(agent *tally) { agent.adapting += time; m.involved++ })
}

// Achieve adds to the listed agents' quality, and to the best that was possible.
// A nil list means all of them.
func (m *Meter) Achieve(quality, best float64, agents []int) {
	m.each(agents, func(agent *tally) { agent.quality += quality; agent.best += best })
}

// Spend adds to the whole system's cost, and to the highest that was possible. Only
// the metric perf reads them.
func (m *Meter) Spend(cost, worst float64) { m.cost, m.worstCost = m.cost+cost, m.worstCost+worst }

func (m *Meter) each(agents []int, record func(*tally)) {
	if agents == nil {
		for i := range m.agents {
			record(&m.agents[i])
		}
	}
	for _, i := range agents {
		record(&m.agents[i])
	}
}
