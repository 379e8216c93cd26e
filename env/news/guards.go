package news

import (
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// offer says which moves are legal next, and how likely each is in the field.
func (l *lane) offer(out *env.State) {
	level, levels := int(l.service.Level), out.Mask[:len(l.Demand)]
	var modeMatters set
	resizes := false
	for next, probability := range l.chain[level] {
		// Demand may always stay, which is how a tester waits.
		if levels[next] = next == level || probability > 0; next == level || !levels[next] || !l.Guards {
			continue
		}
		goal := l.model.goalAt(next)
		if levels[next] = goal.solvable; goal.multimedia {
			modeMatters |= ^l.service.Pool.Multimedia
		} else if goal.solvable {
			modeMatters |= l.service.Pool.Multimedia
		}
		resizes = resizes || goal.solvable && goal.cost != l.model.best.cost
	}
	for next := range levels {
		out.Probabilities[next] = l.chain.Probability(level, next, levels)
	}
	allowed := l.guarded(modeMatters, resizes)
	for i := len(levels); i < len(l.moves); i++ {
		m := &l.moves[i]
		active := l.service.Status[m.fault].has(m.server)
		out.Mask[i] = active == m.repair && (m.repair || allowed[m.fault].has(m.server))
		out.Probabilities[i] = l.weights[i] * numeric.Truth(out.Mask[i])
	}
}

// guarded returns the servers on which each fault could matter now or at the next demand.
func (l *lane) guarded(modeMatters set, resizes bool) status {
	const all = ^set(0)
	if !l.Guards {
		return status{all, all, all, all, all, all}
	}
	running, working := l.service.Pool.Running, ^l.service.Status.failed()
	allowed := status{refusal: working, slowness: working, stuckMode: working & modeMatters}
	if resizes {
		allowed[stuckOff], allowed[stuckOn] = working&^running, running
	}
	inUse, _ := l.total(pool{Running: running}, &status{})
	if highLoad := 2*inUse >= l.capacity; highLoad {
		for server, similar := range l.similar {
			if (similar & working &^ running).size() <= 1 {
				allowed[outage] |= only(server) & working
			}
		}
	}
	return allowed
}

// similarServers lists, for each server, the others of its capacity.
func (c *Config) similarServers() []set {
	similar := make([]set, len(c.Servers))
	for i, server := range c.Servers {
		for j, other := range c.Servers {
			if i != j && server.Capacity == other.Capacity {
				similar[i] |= only(j)
			}
		}
	}
	return similar
}
