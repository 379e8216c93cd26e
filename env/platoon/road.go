package platoon

// Energy is counted in thousandths of a percent, and length in steps.
const (
	percent, kilometre = 1000, 10

	// A full battery lasts 400 km in the wind and 500 km in the slipstream, and gains 80% in
	// the half hour that 45 km take.
	windDrain, slipstreamDrain, heatingDrain, charging = 25, 20, 5, 180

	// An operation occupies the controller for 500 m.
	manoeuvreSteps = 5
)

// The thresholds of the rules, in whole percent and in steps.
const (
	tiredBattery, refillBattery, fitBattery = 33, 15, 20
	nearDistance, fitDistance               = 10 * kilometre, 20 * kilometre
)

// nobody stands where a vehicle's number would.
const nobody = -1

// usage is a state of a vehicle's usage automaton.
type usage uint8

const (
	gone usage = iota
	alone
	asking
	member
	wishing
	docked
)

var usageNames = []string{"gone", "alone", "asking", "member", "wishing", "docked"}

type vehicle struct {
	Usage usage
	// Leader names the platoon that the vehicle is in.
	Leader           int8
	Heating          bool
	Energy, Distance int32
}

// battery is what the gauge shows.
func (v *vehicle) battery() int32  { return v.Energy / percent }
func (v *vehicle) inPlatoon() bool { return v.Leader != nobody }
func (v *vehicle) near() bool      { return v.Distance <= nearDistance }

// fit vehicles have enough of a journey and a battery left to be worth admitting.
func (v *vehicle) fit() bool { return v.battery() >= fitBattery && v.Distance > fitDistance }

// road is the world.
type road struct {
	Vehicles [maxVehicles]vehicle
	Station  bool
}

func (r *road) leads(v int) bool   { return int(r.Vehicles[v].Leader) == v }
func (r *road) follows(v int) bool { return r.Vehicles[v].inPlatoon() && !r.leads(v) }

// size counts the platoon that v leads.
func (r *road) size(v int) (size int) {
	for i := range r.Vehicles {
		if int(r.Vehicles[i].Leader) == v {
			size++
		}
	}
	return size
}

// freshest returns the follower of a leader that has the most battery, or nobody.
func (r *road) freshest(leader int) int {
	best := nobody
	for i := range r.Vehicles {
		if v := &r.Vehicles[i]; i != leader && int(v.Leader) == leader && (best == nobody || v.battery() > r.Vehicles[best].battery()) {
			best = i
		}
	}
	return best
}

// role says what v is doing, for signatures and drawings.
func (r *road) role(v int) string {
	switch {
	case r.leads(v):
		return "leading"
	case r.follows(v):
		return "following"
	}
	return usageNames[r.Vehicles[v].Usage]
}

// drive moves everything one step on, and reports whether anyone is left.
func (r *road) drive() (occupied bool) {
	for i := range r.Vehicles {
		v, drain := &r.Vehicles[i], int32(windDrain)
		switch v.Usage {
		case gone:
		case docked:
			v.Energy = min(v.Energy+charging, 100*percent)
		default:
			if r.follows(i) {
				drain = slipstreamDrain
			}
			if v.Heating {
				drain += heatingDrain
			}
			v.Energy, v.Distance = max(v.Energy-drain, 0), max(v.Distance-1, 0)
			if !v.inPlatoon() && (v.Energy == 0 || v.Distance == 0) {
				v.Usage = gone
			}
		}
		occupied = occupied || v.Usage != gone
	}
	return occupied
}

// verb is a kind of operation.
type verb uint8

const (
	create verb = iota
	join
	passLead
	takeLead
	quit
	dissolve
)

var verbNames = []string{"create", "join", "pass the lead", "take the lead", "quit", "dissolve"}

// operation is a change of structure. Its partner is the other founder, the leader that is
// joined, or the one who is passed the lead.
type operation struct {
	verb             verb
	subject, partner int
}

func (r *road) apply(o operation) {
	switch o.verb {
	case create:
		r.place(o.subject, o.subject)
		r.place(o.partner, o.subject)
	case join:
		r.place(o.subject, o.partner)
	case passLead:
		r.handOver(o.subject, o.partner)
	case takeLead:
		r.handOver(int(r.Vehicles[o.subject].Leader), o.subject)
	case quit:
		r.handOver(o.subject, r.freshest(o.subject))
		r.place(o.subject, nobody)
	case dissolve:
		r.handOver(o.subject, nobody)
	}
}

// handOver gives the platoon that from leads, if any, to another leader or to nobody.
func (r *road) handOver(from, to int) {
	for i := range r.Vehicles {
		if int(r.Vehicles[i].Leader) == from {
			r.place(i, to)
		}
	}
}

func (r *road) place(i, leader int) {
	v := &r.Vehicles[i]
	switch {
	case leader == nobody:
		v.Usage = alone
	case !v.inPlatoon():
		v.Usage = member
	}
	v.Leader = int8(leader)
}
