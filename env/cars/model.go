package cars

const (
	count          = 5
	startingGap    = 10
	ticksPerSecond = 100
	tick           = 1.0 / ticksPerSecond
)

// mode is what a follower is doing.
type mode uint8

const (
	keeping mode = iota
	chasing
	braking
)

var modeNames = [...]string{keeping: "keeping", chasing: "chasing", braking: "braking"}

// after returns the mode that a gap to the car in front leads to.
func (m mode) after(gap float64) mode {
	switch {
	case m == keeping && gap >= 15, m == braking && gap >= 20:
		return chasing
	case m == keeping && gap <= 5:
		return braking
	case m == chasing && gap <= 10:
		return keeping
	}
	return m
}

// convoy is the whole state, as snapshots store it. Car 0 leads, and has no mode.
type convoy struct {
	Ticks, Steps int32
	Y, V         [count]float64
	Modes        [count]mode
}

func newConvoy() (c convoy) {
	for car := range c.Y {
		c.Y[car] = startingGap * float64(car)
	}
	return c
}

func (c *convoy) time() float64 { return float64(c.Ticks) / ticksPerSecond }

func (c *convoy) gap(follower int) float64 { return c.Y[follower] - c.Y[follower-1] }

// advance takes one step of Euler's method, from the last car forwards so that each sees the
// gap as it was. The conversions keep products from being fused, which only some processors do.
func (c *convoy) advance(throttle, brake float64) {
	for car := count - 1; car > 0; car-- {
		c.Modes[car] = c.Modes[car].after(c.gap(car))
		switch moved := float64(tick * c.V[car]); c.Modes[car] {
		case keeping:
			c.Y[car] += moved
		case chasing:
			c.Y[car], c.V[car] = c.Y[car]-moved, c.V[car]+tick
		case braking:
			c.Y[car], c.V[car] = c.Y[car]-moved, c.V[car]-moved
		}
	}
	c.Y[0] += float64(tick * c.V[0])
	c.V[0] -= float64(tick * (throttle + float64(brake*c.V[0])))
	c.Ticks++
}
