package platoon

// controller is the system under test. It knows the drivers' minds only from their events.
type controller struct {
	// Asked and Wished hold the time of each open request, or zero.
	Asked, Wished [maxVehicles]int32
	Clock         int32
	// Busy counts the steps that the latest manoeuvre still takes.
	Busy uint8
}

func (c *controller) hear(v int, e event, on bugs) {
	switch {
	case e == ask:
		c.Asked[v] = c.Clock + 1
	case e == wish:
		c.Wished[v] = c.Clock + 1
	case e == withdraw && !on.has(staleRequest):
		c.Asked[v] = 0
	}
}

// decide returns the operation of this step, if any.
func (c *controller) decide(r *road, capacity int, on bugs) (operation, bool) {
	c.Clock++
	c.tidy(r, on)
	if c.Busy > 1 {
		c.Busy--
		return operation{}, false
	}
	o, found := urgent(r, on)
	if !found {
		o, found = c.admission(r, capacity, on)
	}
	if !found {
		o, found = rotation(r)
	}
	if v := oldest(&c.Wished, func(v int) bool { return r.Vehicles[v].inPlatoon() }); v != nobody && (!found || on.has(wishFirst)) {
		o, found, c.Wished[v] = operation{quit, v, nobody}, true, 0
	}
	if c.Busy = 0; found {
		c.Busy = manoeuvreSteps
	}
	return o, found
}

// tidy drops the requests that have been overtaken.
func (c *controller) tidy(r *road, on bugs) {
	for i := range r.Vehicles {
		v := &r.Vehicles[i]
		if v.inPlatoon() || v.Usage == gone || v.Usage == docked {
			c.Asked[i] = 0
		}
		if !v.inPlatoon() && !on.has(staleWish) {
			c.Wished[i] = 0
		}
	}
}

// oldest serves first those who came first, so that nobody starves.
func oldest(since *[maxVehicles]int32, suits func(v int) bool) int {
	first := nobody
	for v, time := range since {
		if time > 0 && (first == nobody || time < since[first]) && suits(v) {
			first = v
		}
	}
	return first
}

func urgent(r *road, on bugs) (operation, bool) {
	for i := range r.Vehicles {
		v := &r.Vehicles[i]
		switch {
		case r.follows(i):
			if v.near() || v.battery() < refillBattery && (r.Station || !on.has(noStation)) {
				return operation{quit, i, nobody}, true
			}
		case !r.leads(i):
		case v.near() && on.has(leaderQuits):
			return operation{quit, i, nobody}, true
		case v.near() || r.size(i) == 1:
			return operation{dissolve, i, nobody}, true
		case v.battery() < tiredBattery && r.Vehicles[r.freshest(i)].battery() > v.battery():
			return operation{passLead, i, successor(r, i, on)}, true
		}
	}
	return operation{}, false
}

func successor(r *road, leader int, on bugs) int {
	if on.has(nextInLine) {
		for i := range r.Vehicles {
			if r.follows(i) && int(r.Vehicles[i].Leader) == leader {
				return i
			}
		}
	}
	return r.freshest(leader)
}

func (c *controller) admission(r *road, capacity int, on bugs) (operation, bool) {
	first := oldest(&c.Asked, func(v int) bool { return r.Vehicles[v].fit() })
	if first == nobody {
		return operation{}, false
	}
	if on.has(overfull) {
		capacity++
	}
	for leader := range r.Vehicles {
		if r.leads(leader) && r.size(leader) < capacity {
			return operation{join, first, leader}, true
		}
	}
	second := oldest(&c.Asked, func(v int) bool { return v != first && r.Vehicles[v].fit() })
	return operation{create, first, second}, second != nobody
}

// rotation puts the fullest battery in the wind.
func rotation(r *road) (operation, bool) {
	for leader := range r.Vehicles {
		if !r.leads(leader) {
			continue
		}
		if best := r.freshest(leader); best != nobody && r.Vehicles[best].battery() > r.Vehicles[leader].battery() {
			return operation{takeLead, best, nobody}, true
		}
	}
	return operation{}, false
}
