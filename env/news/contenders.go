package news

import (
	"math/rand/v2"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
)

// switchTime is the part of a step that a server takes to start, stop or change its mode.
const switchTime = 0.25

// Contenders are the proxy, with its bugs, and a pool that never adapts. Quality is the
// share of requests that are answered.
func (c *Config) Contenders() ([]corridor.Contender, error) {
	rules, err := newRules(*c)
	contender := func(name string, adapts bool) corridor.Contender {
		return corridor.Contender{Name: name, Run: func(seed int64, steps int, meter *corridor.Meter) error {
			newLane(rules).operate(env.NewRandom(seed, "world").Rand, adapts, steps, meter)
			return nil
		}}
	}
	return []corridor.Contender{contender("proxy", true), contender("fixed", false)}, err
}

func (l *lane) operate(world *rand.Rand, adapts bool, steps int, meter *corridor.Meter) {
	meter.Begin(len(l.Servers))
	_, worstCost := l.whole()
	for range steps {
		l.drift(world)
		before := l.service.Pool
		if adapts {
			l.model.update()
			l.oracle.Run()
		}
		capacity, cost := l.total(l.service.Pool, &l.service.Status)
		demand := parts * l.Demand[l.service.Level]
		meter.Elapse(1)
		meter.Spend(float64(cost), float64(worstCost))
		meter.Achieve(float64(min(capacity, demand)), float64(demand), nil)
		l.proxy.endStep()
		if changed := l.changedSince(before); len(changed) > 0 {
			meter.Reconfigure(switchTime, changed)
		}
	}
}

// drift moves the environment one step. It heeds no guard, since guards depend on the mechanism.
// Over a long run even a refusing server comes back, as operators replace it.
func (l *lane) drift(world *rand.Rand) {
	l.service.Level = int32(l.chain.Next(int(l.service.Level), nil, world))
	for f := range faultKinds {
		for server := range l.Servers {
			draw, active := world.Float64(), l.service.Status[f].has(server)
			if !active && draw*l.MTTF < 1 || active && draw*l.MTTR < 1 {
				l.service.Status[f] ^= only(server)
			}
		}
	}
}

func (l *lane) changedSince(before pool) []int {
	var servers []int
	changed := (before.Running ^ l.service.Pool.Running) | (before.Multimedia ^ l.service.Pool.Multimedia)
	for server := range l.Servers {
		if changed.has(server) {
			servers = append(servers, server)
		}
	}
	return servers
}
