package acas

import "math"

// encounter is the intruder as the own aircraft sees it.
type encounter struct {
	// Bearing is where the intruder is, and Heading where it flies, both from the own heading.
	Distance, Bearing, Heading float64
	OwnSpeed, IntruderSpeed    float64
}

func (e *encounter) values() [Inputs]*float64 {
	return [...]*float64{&e.Distance, &e.Bearing, &e.Heading, &e.OwnSpeed, &e.IntruderSpeed}
}

// pose is a position and a heading.
type pose struct{ X, Y, Heading float64 }

// fly follows an arc for one second. Its chord points half way through the turn.
func (p pose) fly(speed, turn float64) pose {
	if turn != 0 {
		speed *= math.Sin(turn/2) / (turn / 2)
	}
	sin, cos := math.Sincos(p.Heading + turn/2)
	return pose{p.X + speed*cos, p.Y + speed*sin, p.Heading + turn}
}

// intruder places the intruder, given where the own aircraft is.
func (e *encounter) intruder(own pose) pose {
	sin, cos := math.Sincos(own.Heading + e.Bearing)
	return pose{own.X + e.Distance*cos, own.Y + e.Distance*sin, own.Heading + e.Heading}
}

// advance flies both aircraft for one second.
func (e *encounter) advance(ownTurn, intruderTurn float64) {
	own, other := pose{}.fly(e.OwnSpeed, ownTurn), e.intruder(pose{}).fly(e.IntruderSpeed, intruderTurn)
	x, y := other.X-own.X, other.Y-own.Y
	e.Distance, e.Bearing, e.Heading = math.Hypot(x, y), wrap(math.Atan2(y, x)-own.Heading), wrap(other.Heading-own.Heading)
}

// pursuit returns the turn that leaves the intruder pointing most nearly at where the own aircraft is now.
func (e *encounter) pursuit() (best int) {
	wanted := wrap(e.Bearing+math.Pi-e.Heading) / degree
	for turn, rate := range turnRates {
		if math.Abs(rate-wanted) < math.Abs(turnRates[best]-wanted) {
			best = turn
		}
	}
	return best
}

// wrap brings an angle within ±π.
func wrap(angle float64) float64 { return angle - 2*math.Pi*math.Round(angle/(2*math.Pi)) }
