package platoon

import "github.com/gauntlet/gauntlet/env"

// event is what a driver does. Action 0 sends none, and the others go by vehicle, then by event.
type event int

const (
	ask event = iota
	withdraw
	wish
	dock
	undock
	switchHeating
	events
)

var eventNames = [events]string{"asks to join", "withdraws", "wishes to quit", "docks", "undocks", "switches heating"}

// transitions is the usage automaton, less the heating, which may be switched in any state.
// The controller's operations make the other moves.
var transitions = [switchHeating]struct{ from, to usage }{
	ask: {alone, asking}, withdraw: {asking, alone}, wish: {member, wishing}, dock: {alone, docked}, undock: {docked, alone},
}

func decode(action int) (v int, e event) {
	return (action - 1) / int(events), event((action - 1) % int(events))
}

// weight says how readily a driver sends an event, and is zero if they cannot.
func (r *road) weight(i int, e event) float64 {
	const routine, eager, impatient, rare, odd, charged = 10, 5, 2, 0.5, 0.1, 80
	switch v := &r.Vehicles[i]; {
	case e == switchHeating && v.Usage != gone:
		return routine
	case e == switchHeating, v.Usage != transitions[e].from, e == dock && !r.Station:
		return 0
	case e == ask, e == dock && v.battery() < tiredBattery, e == undock && v.battery() >= charged:
		return eager
	case e == withdraw:
		return impatient
	case e == wish:
		return rare
	}
	return odd
}

func (r *road) send(i int, e event) {
	if v := &r.Vehicles[i]; e == switchHeating {
		v.Heating = !v.Heating
	} else {
		v.Usage = transitions[e].to
	}
}

// offer fills in the legal actions, whose probabilities share the rate by their weights.
func (r *road) offer(rate float64, out *env.State) {
	total := 0.0
	for action := 1; action < len(out.Mask); action++ {
		weight := r.weight(decode(action))
		out.Mask[action], out.Probabilities[action], total = weight > 0, weight, total+weight
	}
	out.Probabilities[0] = 1
	if total > 0 {
		for action := range out.Probabilities {
			out.Probabilities[action] *= rate / total
		}
		out.Probabilities[0] = 1 - rate
	}
}
